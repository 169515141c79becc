#include "profile/spread.h"

#include "profile/named_region_tree.h"
#include "profile/run_store.h"

static void offer_min(struct spreads_row *row, uint64_t time_ns, uint64_t rank)
{
    if (time_ns < row->min_ns || (time_ns == row->min_ns && rank < row->min_rank)) {
        row->min_ns = time_ns;
        row->min_rank = rank;
    }
}

static void combine(struct spreads_row *row, const struct spreads_row *other)
{
    row->total_ns = saturating_add(row->total_ns, other->total_ns);
    offer_min(row, other->min_ns, other->min_rank);
    if (other->max_ns > row->max_ns || (other->max_ns == row->max_ns && other->max_rank < row->max_rank)) {
        row->max_ns = other->max_ns;
        row->max_rank = other->max_rank;
    }
}

/* A side without a row has only ranks that took no time there, and its lowest speaks for them. */
void spreads_add(struct run *run, const struct run *from)
{
    for (size_t i = 0; ROW_COUNT(from, ranks) && i < ROW_COUNT(run, spreads); i++) {
        struct spreads_row *row = (struct spreads_row *)run_row(run, TABLE_spreads, i);
        if (!run_find_row(from, TABLE_spreads, row))
            offer_min(row, 0, from->lowest_rank);
    }
    FOR_EACH_ROW (from, spreads, added) {
        struct spreads_row *row = run_find_row(run, TABLE_spreads, added);
        if (row) {
            combine(row, added);
            continue;
        }
        row = run_add_row(run, TABLE_spreads, added);
        if (ROW_COUNT(run, ranks))
            offer_min(row, 0, run->lowest_rank);
    }
}

static void book(struct run *part, struct spreads_key key, uint64_t time_ns)
{
    if (!time_ns)
        return;
    struct spreads_row *row = ADD_ROW(part, spreads, key.kind, key.code, key.call, key.comm_size, key.file,
                                      key.line, .total_ns = time_ns);
    row->min_ns = row->max_ns = row->total_ns;
    row->min_rank = row->max_rank = part->lowest_rank;
}

static void book_sample(struct run *part, const struct samples_row *sample, const struct run *names)
{
    const struct codes_row *code = FIND_ROW(names, codes, .code = sample->code);
    uint64_t function = code ? code->function : 0;
    book(part, (struct spreads_key){.kind = SPREAD_FUNCTION, .code = function}, sample->time_ns);
    if (sample->activity != ACTIVITY_WORK)
        return;
    if (code && code->loop)
        book(part, (struct spreads_key){.kind = SPREAD_LOOP, .code = code->loop}, sample->time_ns);
    else
        book(part, (struct spreads_key){.kind = SPREAD_OUTSIDE_LOOPS, .code = function}, sample->time_ns);
}

static void book_named_region(struct run *part, const struct run *run,
                              const struct named_region_times_row *row)
{
    FOR_EACH_REGION_AROUND (run, row, region)
        book(part, (struct spreads_key){.kind = SPREAD_NAMED_REGION, .line = region}, row->self_ns);
}

struct spreads_key spread_key_of_call(const struct run *names, const struct mpi_calls_row *call)
{
    const struct codes_row *code = FIND_ROW(names, codes, .code = call->site);
    if (!code || !code->line)
        return (struct spreads_key){SPREAD_MPI_SITE, call->site, call->call, call->comm_size, 0, 0};
    return (struct spreads_key){SPREAD_MPI_SITE, code->function, call->call,
                                call->comm_size, code->file,     code->line};
}

/* The part that collects one rank's times, or NULL for a rank that the run lacks. */
static struct run *part_of(GPtrArray *parts, const struct run *run, uint64_t rank)
{
    const struct ranks_row *row = run_find_row(run, TABLE_ranks, &rank);
    return row ? parts->pdata[row - ROWS(run, ranks)] : NULL;
}

struct run *spreads_compute(const struct run *run, const struct run *names)
{
    g_autoptr(GPtrArray) parts = g_ptr_array_new();
    struct run *part;
    FOR_EACH_ROW (run, ranks, rank) {
        g_ptr_array_add(parts, part = run_create("", ""));
        run_add_row(part, TABLE_ranks, rank);
    }
    FOR_EACH_ROW (run, samples, sample)
        if ((part = part_of(parts, run, sample->rank)))
            book_sample(part, sample, names);
    FOR_EACH_ROW (run, mpi_calls, call)
        if ((part = part_of(parts, run, call->rank)))
            book(part, spread_key_of_call(names, call), call->time_ns);
    FOR_EACH_ROW (run, named_region_times, row)
        if ((part = part_of(parts, run, row->rank)))
            book_named_region(part, run, row);
    struct run *all = parts->len ? parts->pdata[0] : run_create("", "");
    for (guint i = 1; i < parts->len; i++) {
        run_add(all, parts->pdata[i]);
        run_destroy(parts->pdata[i]);
    }
    return all;
}

struct spread run_spread(const struct run *run, struct spreads_key key)
{
    const struct spreads_row *row = run_find_row(run, TABLE_spreads, &key);
    if (!row)
        return (struct spread){0};
    return (struct spread){row->min_ns, row->max_ns, row->min_rank, row->max_rank,
                           (double)row->total_ns / (double)ROW_COUNT(run, ranks)};
}
