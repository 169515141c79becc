#include "analysis/model/cache/shared_data.h"

#include "analysis/base/slots.h"
#include "analysis/model/cache/room.h"

/* An object counts as private if less than this share of its reads are of shared lines. */
#define LEAST_SHARED 0.02

/* A group with fewer visits is taken to read like its object. */
#define FEW_VISITS 8

/* Threads that take pieces of work as they come fill up to half of the places in rounds by chance. They count
 * as in step from the first of these shares on, and wholly at the second. */
#define ROUNDS_BY_CHANCE 0.6
#define ROUNDS_IN_STEP 0.8

/* Rounds tell nothing unless they have at least this many places for each shared visit. */
#define TELLING_ROUNDS 0.02

/* Windows may have missed the other readers of lines that they saw once, if this share of the visits shows
 * that there are such. */
#define WIDELY_SHARED 0.1

/* An object is taken to be at most so much larger than what windows saw of it. */
#define LEAST_COVERED 0.02

struct shared_data {
    struct holdings holdings;
    GHashTable *rooms;      /* struct program_loop -> struct room */
    GPtrArray *readerships; /* owns them */
    bool is_full;
    double threads_shown; /* in all ranks */
};

struct readership {
    const struct shared_data *shared;
    const struct holding *holding;
    struct room *room;
    struct read_pattern reading;
    double object_first_fetches; /* in a cache that loses nothing, by the object's groups as far as shared */
};

static double first_fetches(const struct access_group *group)
{
    return group->curves->points ? group->curves->points[CACHE_SIZES - 1].fetches : 0;
}

static double in_step_share(double followers, double missing)
{
    double filled = share_or_zero(followers, followers + missing);
    return CLAMP((filled - ROUNDS_BY_CHANCE) / (ROUNDS_IN_STEP - ROUNDS_BY_CHANCE), 0, 1);
}

static double shared_share(const struct readers_row *sum, enum outlook outlook, bool is_full)
{
    double visits = (double)sum->visits, shared_visits = (double)sum->shared_visits;
    double lines = (double)sum->lines, shared_lines = MIN((double)sum->shared_lines, lines);
    /* A line's first reader could not know of the others. */
    double seen = MIN(share_or_zero(shared_visits + shared_lines, visits), 1);
    if (is_full || outlook == OUTLOOK_WORST || seen <= WIDELY_SHARED)
        return seen;
    /* Windows may have seen a line only once, or only one of the threads for a long time. */
    double likely = MAX(share_or_zero(shared_visits, visits - lines), share_or_zero(shared_lines, lines));
    double best = MAX(likely, share_or_zero(shared_visits + lines, visits));
    return CLAMP(outlook == OUTLOOK_BEST ? best : likely, seen, 1);
}

static double mean_readers(const struct readers_row *sum, double threads)
{
    double readers = share_or_zero((double)sum->readers, (double)sum->shared_visits);
    if (threads > READER_SEATS && 2 * readers > READER_SEATS) /* several of them have one seat */
        readers *= threads / READER_SEATS;
    return CLAMP(readers, 2, threads);
}

static struct read_pattern describe_reading(const struct shared_data *shared, const struct readers_row *sum,
                                            double random)
{
    double followers = (double)sum->followers, absent = (double)sum->absent, excused = (double)sum->excused;
    double telling = TELLING_ROUNDS * (double)sum->shared_visits;
    double likely = followers + absent + excused > telling ? in_step_share(followers, absent + excused) : 0;
    double best = followers + absent > telling ? in_step_share(followers, absent) : 1;
    return (struct read_pattern){
        .shared = {[OUTLOOK_BEST] = shared_share(sum, OUTLOOK_BEST, shared->is_full),
                   [OUTLOOK_LIKELY] = shared_share(sum, OUTLOOK_LIKELY, shared->is_full),
                   [OUTLOOK_WORST] = shared_share(sum, OUTLOOK_WORST, shared->is_full)},
        .in_step = {[OUTLOOK_BEST] = MAX(likely, best * (1 - random)),
                    [OUTLOOK_LIKELY] = likely,
                    [OUTLOOK_WORST] = 0},
        .readers = mean_readers(sum, shared->holdings.threads),
        .random = random};
}

static struct readers_row *need_sum(GHashTable *sums, const void *owner)
{
    return SLOT(sums, struct readers_row, (uintptr_t)owner);
}

/* By group and by object. What is shared depends on all threads, whichever of them the user selects. */
static GHashTable *sum_readers(const struct memory *memory, const struct group_sources *sources)
{
    GHashTable *sums = slots_create();
    FOR_EACH_ROW (memory->index->report->run, readers, row) {
        const struct group_source *source = SOURCE_OF(sources, row);
        const struct data_object *object = g_hash_table_lookup(memory->index->objects, &row->object);
        if (source)
            row_add(TABLE_readers, need_sum(sums, source->group), row);
        if (object)
            row_add(TABLE_readers, need_sum(sums, object), row);
    }
    return sums;
}

/* Windows have seen all of an object once few of their visits find a line that is new to the thread. */
static void size_holding(const struct shared_data *shared, struct holding *holding,
                         const struct readers_row *sum, double ranks)
{
    double live = holding->object->live_bytes;
    double seen = (double)sum->lines * (LINE_BYTES << READERS_SHIFT) / ranks;
    double covered = shared->is_full ? 1 : 1 - share_or_zero((double)sum->lines, (double)sum->visits);
    double fetched = holding->fetches[0] * LINE_BYTES * shared->holdings.threads / shared->threads_shown;
    double likely = fmin(sum->lines ? seen / MAX(covered, LEAST_COVERED) : fetched, live);
    holding->bytes[OUTLOOK_BEST] = MIN(seen, likely);
    holding->bytes[OUTLOOK_LIKELY] = likely;
    holding->bytes[OUTLOOK_WORST] = shared->is_full ? likely : or_else(live, likely);
    holding->thread_bytes = likely * holding->object->copies / shared->holdings.threads;
}

static struct holding *describe_holding(const struct shared_data *shared, const struct data_object *object,
                                        const struct readers_row *sum, double ranks)
{
    struct holding *holding = g_new(struct holding, 1);
    *holding = (struct holding){.object = object, .common_index = -1};
    double random = 0;
    FOR_EACH_IN (object->groups, struct access_group, group) {
        for (unsigned size = 0; size < CACHE_SIZES && group->curves->points; size++)
            holding->fetches[size] += group->curves->points[size].fetches;
        random += group_is_irregular(group) && group->curves->points ? group->curves->points[0].fetches : 0;
    }
    holding->reading = describe_reading(shared, sum, share_or_zero(random, holding->fetches[0]));
    size_holding(shared, holding, sum, ranks);
    return holding;
}

static double shared_bytes(const struct holding *holding)
{
    return holding->reading.shared[OUTLOOK_LIKELY] * holding->bytes[OUTLOOK_LIKELY];
}

static int compare_holdings(const void *left, const void *right)
{
    const struct holding *a = left, *b = right;
    int order = compare_falling(shared_bytes(a), shared_bytes(b));
    return order ? order : compare_integers(a->object->id, b->object->id);
}

static void add_holdings(struct shared_data *shared, const struct memory *memory, GHashTable *sums)
{
    struct holdings *holdings = &shared->holdings;
    double ranks = (double)MAX(report_facts(memory->index->report)->ranks, 1);
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    FOR_EACH_IN (memory->objects, struct data_object, object) {
        struct holding *holding = describe_holding(shared, object, need_sum(sums, object), ranks);
        g_hash_table_insert(holdings->by_object, object, holding);
        g_ptr_array_add(all, holding);
    }
    sort_items(all, compare_holdings);
    FOR_EACH_IN (all, struct holding, holding) {
        if (holding->reading.shared[OUTLOOK_LIKELY] >= LEAST_SHARED &&
            holdings->common_count < MAX_COMMON_OBJECTS) {
            holding->common_index = holdings->common_count++;
            holdings->common[holding->common_index] = holding;
            continue;
        }
        holdings->private_bytes += holding->thread_bytes;
        for (unsigned size = 0; size < CACHE_SIZES; size++)
            holdings->private_fetches[size] += holding->fetches[size];
    }
}

static struct readership *add_readership(struct shared_data *shared, struct access_group *group,
                                         const struct readers_row *sum)
{
    struct readership *readership = group->curves->readership = g_new(struct readership, 1);
    const struct holding *holding = g_hash_table_lookup(shared->holdings.by_object, group->object);
    *readership = (struct readership){.shared = shared,
                                      .holding = holding,
                                      .room = g_hash_table_lookup(shared->rooms, group->loop),
                                      .reading.readers = 1};
    if (!readership->room)
        g_hash_table_insert(shared->rooms, group->loop,
                            readership->room = room_create(&shared->holdings, group->loop));
    if (holding->reading.shared[OUTLOOK_LIKELY] >= LEAST_SHARED && sum->visits)
        readership->reading = sum->visits < FEW_VISITS
                                  ? holding->reading
                                  : describe_reading(shared, sum, group_is_irregular(group));
    g_ptr_array_add(shared->readerships, readership);
    return readership;
}

static void add_readerships(struct shared_data *shared, const struct data_object *object, GHashTable *sums)
{
    double fetches = 0;
    FOR_EACH_IN (object->groups, struct access_group, group)
        if (group->curves->points)
            fetches += add_readership(shared, group, need_sum(sums, group))->reading.shared[OUTLOOK_LIKELY] *
                       first_fetches(group);
    FOR_EACH_IN (object->groups, struct access_group, group)
        if (group->curves->points)
            group->curves->readership->object_first_fetches = fetches;
}

/* Of a rank's threads, those that work together: a main thread may only wait for the others. */
static double threads_at_work(struct report *report)
{
    double threads = 0, visits = 0, all = (double)report_facts(report)->threads;
    FOR_EACH_ROW (report->run, readers, row) {
        threads += (double)row->threads;
        visits += (double)row->shared_visits;
    }
    double mean = round(share_or_zero(threads, visits));
    return mean >= READER_SEATS - 1 ? all : MIN(mean, all);
}

void memory_count_copies(struct memory *memory, const struct group_sources *sources)
{
    double threads = threads_at_work(memory->index->report);
    g_autoptr(GHashTable) sums = sum_readers(memory, sources);
    FOR_EACH_IN (memory->objects, struct data_object, object) {
        const struct readers_row *sum = need_sum(sums, object);
        double shared =
            shared_share(sum, OUTLOOK_LIKELY, report_facts(memory->index->report)->mode == MODE_FULL);
        if (threads >= 2 && shared >= LEAST_SHARED)
            object->copies = 1 / (1 - shared + shared / mean_readers(sum, threads));
    }
}

struct shared_data *shared_data_create(const struct memory *memory, const struct group_sources *sources)
{
    const struct memory_index *index = memory->index;
    double threads = threads_at_work(index->report);
    struct shared_data *shared = g_new(struct shared_data, 1);
    *shared = (struct shared_data){
        .holdings = {.threads = threads, .by_object = g_hash_table_new_full(NULL, NULL, NULL, g_free)},
        .rooms = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .readerships = g_ptr_array_new_with_free_func(g_free),
        .is_full = report_facts(index->report)->mode == MODE_FULL,
        .threads_shown = index->ranks * (index->is_one_thread ? 1 : threads)};
    if (threads < 2 || shared->threads_shown == 0)
        return shared;
    g_autoptr(GHashTable) sums = sum_readers(memory, sources);
    add_holdings(shared, memory, sums);
    FOR_EACH_IN (memory->objects, struct data_object, object)
        if (shared->holdings.common_count)
            add_readerships(shared, object, sums);
    return shared;
}

void shared_data_destroy(struct shared_data *shared)
{
    g_hash_table_unref(shared->holdings.by_object);
    g_hash_table_unref(shared->rooms);
    g_ptr_array_unref(shared->readerships);
    g_free(shared);
}

static double fetches_at(const struct access_group *group, enum outlook outlook, double bytes)
{
    struct curve_point point = group_point(group, bytes);
    return outlook == OUTLOOK_BEST ? point.least : outlook == OUTLOOK_WORST ? point.most : point.fetches;
}

/* Of the group's first fetches of shared lines, the share that is left if the cache keeps the whole object:
 * each thread has counted its own, where the cache makes one. */
static double first_fetches_left(const struct readership *readership, double mates)
{
    const struct shared_data *shared = readership->shared;
    const struct holding *holding = readership->holding;
    double needed = holding_bytes_among(holding, OUTLOOK_LIKELY, mates, shared->holdings.threads) /
                    LINE_BYTES * shared->threads_shown / mates;
    double surplus = holding->fetches[CACHE_SIZES - 1] - needed;
    return 1 - CLAMP(share_or_zero(surplus, readership->object_first_fetches), 0, 1);
}

static double shared_fetches(const struct access_group *group, enum outlook outlook, double depth,
                             double mates)
{
    const struct readership *readership = group->curves->readership;
    const struct read_pattern *reading = &readership->reading;
    double alone = fetches_at(group, outlook, depth), shared = reading->shared[outlook];
    if (shared == 0)
        return alone;
    double readers = reading_readers_among(reading, mates, readership->shared->holdings.threads);
    double apart = alone;
    if (outlook != OUTLOOK_WORST && reading->random > 0) {
        /* To the cache, threads that draw at random look like one that runs as many times as fast. */
        double drawn = fetches_at(group, outlook, room_depth_later(readership->room, depth, readers));
        apart += reading->random * (drawn - alone);
    }
    double fetches = reading->in_step[outlook] * alone / readers + (1 - reading->in_step[outlook]) * apart;

    /* As far as the object stays in the cache, it does not matter who came first or when. */
    double first = MIN(fetches_at(group, outlook, (double)cache_size_bytes(CACHE_SIZES - 1)), apart);
    double kept = room_kept_share(readership->room, readership->holding, outlook, depth, mates);
    double staying =
        fetches * (1 - share_or_zero(first, apart)) + first * first_fetches_left(readership, mates);
    return (1 - shared) * alone + shared * (fetches + kept * MIN(staying - fetches, 0));
}

struct curve_point group_shared_point(const struct access_group *group, double part_bytes, double sharers)
{
    const struct readership *readership = group->curves->readership;
    struct curve_point alone = group_point(group, part_bytes);
    if (!readership || sharers <= 1)
        return alone;
    double mates = MIN(sharers, readership->shared->holdings.threads), depths[OUTLOOKS], fetches[OUTLOOKS];
    for (enum outlook outlook = OUTLOOK_BEST; outlook < OUTLOOKS; outlook++) {
        depths[outlook] = room_depth(readership->room, outlook, part_bytes, mates);
        fetches[outlook] = shared_fetches(group, outlook, depths[outlook], mates);
    }
    struct curve_point point = group_point(group, depths[OUTLOOK_LIKELY]);
    double left = or_else(share_of(fetches[OUTLOOK_LIKELY], point.fetches), 1);
    point.fetches = fetches[OUTLOOK_LIKELY];
    point.least = MIN(fetches[OUTLOOK_BEST], point.fetches);
    point.most = MAX(fetches[OUTLOOK_WORST], point.fetches);
    point.variance *= left * left;
    point.run_error *= left;
    point.used_bytes *= left;
    point.used_halves *= left;
    point.transfers = alone.transfers;
    point.transfer_used_bytes = alone.transfer_used_bytes;
    return point;
}
