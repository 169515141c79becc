#include "keeper/timeline_fit.h"

#include "libcollect/protocol/interval_rows.h"
#include "profile/run_store.h"

/* Rows of `timeline_times` for each interval, which the threads share. */
#define ROWS_OF_ALL_THREADS 128

/* With more threads than this that work, a rank pools them; helpers are pooled if there are more of those. */
#define MOST_THREADS_APART 8

struct timeline_shape {
    const struct run *run;
    uint64_t start_ns, end_ns, width_ns;
    bool pools_workers, pools_helpers;
};

static uint64_t owner_of(const struct timeline_shape *shape, uint64_t rank, uint64_t number)
{
    const struct threads_row *thread = FIND_ROW(shape->run, threads, .rank = rank, .thread = number);
    enum thread_pool pool = thread ? run_pool_of_thread(shape->run, thread) : POOL_HELPERS;
    return number && (pool == POOL_HELPERS ? shape->pools_helpers : shape->pools_workers) ? pool : number;
}

/* Both tables start with the same three keys. What lies outside the rank's life is a free row, or a wild
 * write. The rank's clock may have come a little further than the keeper's. */
static bool rekey(uint64_t *cells, void *data)
{
    const struct timeline_shape *shape = data;
    uint64_t *interval = &cells[PER_THREAD], width_ns = interval_width_ns(*interval);
    if (width_ns < NARROWEST_INTERVAL_NS || width_ns > 2 * shape->width_ns ||
        *interval + width_ns < shape->start_ns || interval_start_ns(*interval) > shape->end_ns + width_ns)
        return false;
    *interval = interval_at(*interval, MAX(width_ns, shape->width_ns));
    cells[1] = owner_of(shape, cells[0], cells[1]);
    return true;
}

/* Squeezes the rows of one thread and interval, from `first` on, into the first `most` of them. Returns where
 * they end. */
static size_t squeeze_interval(struct run *run, size_t first, size_t most)
{
    struct timeline_times_row *all = (struct timeline_times_row *)run_row(run, TABLE_timeline_times, 0);
    struct timeline_times_row *kept[MOST_INTERVAL_ROWS];
    size_t end = first;
    for (; end < ROW_COUNT(run, timeline_times) && all[end].thread == all[first].thread &&
           all[end].interval == all[first].interval;
         end++) {
        if (end - first < most) {
            kept[end - first] = &all[end];
        } else {
            interval_rows_squeeze(kept, most, &all[end]);
            all[end].rank = UINT64_MAX;
        }
    }
    return end;
}

void timeline_fit(struct run *run)
{
    const struct ranks_row *rank = ROWS(run, ranks);
    uint64_t end_ns = saturating_add(rank->start_ns, rank->elapsed_ns);
    size_t helpers = 0;
    FOR_EACH_ROW (run, threads, thread)
        helpers += run_pool_of_thread(run, thread) == POOL_HELPERS;
    size_t workers = ROW_COUNT(run, threads) - helpers;
    struct timeline_shape shape = {.run = run,
                                   .start_ns = rank->start_ns,
                                   .end_ns = end_ns,
                                   .width_ns = interval_width_for(rank->start_ns, end_ns),
                                   .pools_workers = workers > MOST_THREADS_APART,
                                   .pools_helpers = helpers > MOST_THREADS_APART};
    run_filter_rows(run, TABLE_timeline_work, rekey, &shape);
    run_filter_rows(run, TABLE_timeline_times, rekey, &shape);

    run_sort_rows(run, TABLE_timeline_times);
    size_t most = MIN(MOST_INTERVAL_ROWS, ROWS_OF_ALL_THREADS / (shape.pools_workers ? 1 : MAX(workers, 1)));
    for (size_t first = 0; first < ROW_COUNT(run, timeline_times);)
        first = squeeze_interval(run, first, most);
    run_drop_rows(run, TABLE_timeline_times, UINT64_MAX);
}
