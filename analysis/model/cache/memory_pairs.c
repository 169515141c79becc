/* What ties two instructions together: reuse of a line, a prefetch and its use, and threads' sharing. */
#include "analysis/model/cache/group_sources.h"

static struct reuse *need_reuse(struct memory *memory, struct access_group *from, struct access_group *to)
{
    FOR_EACH_IN (to->reuses_in, struct reuse, reuse)
        if (reuse->from == from)
            return reuse;
    struct reuse *reuse = g_new(struct reuse, 1);
    *reuse = (struct reuse){.from = from, .to = to};
    g_ptr_array_add(memory->reuses, reuse);
    g_ptr_array_add(from->reuses_out, reuse);
    g_ptr_array_add(to->reuses_in, reuse);
    return reuse;
}

static void add_reuses(struct memory *memory, const struct group_sources *sources)
{
    FOR_EACH_ROW (sources->pool, reuses, row) {
        const struct group_source *to = SOURCE_OF(sources, row);
        const struct group_source *from =
            group_sources_find_nearest(sources, row->from_code, row->from_caller, row->object);
        if (!from || !from->code || !to->code || row->distance > CACHE_SIZES || row->same_bytes > row->lines)
            continue;
        struct reuse *reuse = need_reuse(memory, from->group, to->group);
        double scale = group_source_scale(to, row->distance > TIER_SIZES);
        reuse->same_bytes[row->distance] += scale * (double)row->same_bytes;
        reuse->same_line[row->distance] += scale * (double)(row->lines - row->same_bytes);
    }
}

/* The part of cell `distance` that a cache misses. Its reuses are taken to spread evenly over its sizes. */
static double missed_share(unsigned distance, double cache_bytes)
{
    if (distance == CACHE_SIZES)
        return 1;
    double upper = (double)cache_size_bytes(distance),
           lower = distance ? (double)cache_size_bytes(distance - 1) : 0;
    return cache_bytes <= lower ? 1 : cache_bytes >= upper ? 0 : (upper - cache_bytes) / (upper - lower);
}

double reuse_beyond(const double *lines, double cache_bytes)
{
    double sum = 0;
    for (unsigned distance = 0; distance <= CACHE_SIZES; distance++)
        sum += lines[distance] * missed_share(distance, cache_bytes);
    return sum;
}

double reuse_capacity_bytes(const double *lines, double cache_bytes, double share)
{
    double wanted = share * reuse_beyond(lines, cache_bytes), held = 0;
    for (unsigned distance = 0; distance <= CACHE_SIZES && wanted > 0; distance++) {
        held += lines[distance] * missed_share(distance, cache_bytes);
        if (held >= wanted)
            return (double)cache_size_bytes(distance);
    }
    return NAN;
}

static void add_prefetch_uses(const struct memory *memory, const struct group_sources *sources)
{
    g_autoptr(GHashTable) busiest = g_hash_table_new(NULL, NULL); /* group -> row */
    FOR_EACH_ROW (sources->pool, prefetches, row) {
        const struct access_instruction *instruction = g_hash_table_lookup(sources->instructions, &row->code);
        if (!instruction || !row->code)
            continue;
        FOR_EACH_IN (instruction->sources, struct group_source, source) {
            struct prefetch_use *use = &source->group->prefetch;
            double scale = instruction->close_scale * group_source_share(source);
            use->lines += scale * (double)row->lines;
            use->unused_lines += row->use ? 0 : scale * (double)row->lines;
            for (int i = 0; i < LEAD_CLASSES; i++)
                use->leads[i] += scale * (double)row->leads[i];
            const struct prefetches_row *best = g_hash_table_lookup(busiest, source->group);
            if (row->use && (!best || row->lines > best->lines)) {
                g_hash_table_insert(busiest, source->group, (void *)row);
                use->use = code_place_of(memory->index->report->run, row->use);
            }
        }
    }
}

/* Lines that a cache of size `distance` is the first to keep until another thread takes them. */
static void add_transfers(struct access_group *group, uint64_t distance, double transfers, double used_bytes)
{
    struct curve_point *points = group_need_points(group);
    for (uint64_t size = distance; size < CACHE_SIZES; size++) {
        points[size].transfers += transfers;
        points[size].transfer_used_bytes += used_bytes;
    }
}

/* `sum` holds a pair's rows of all distances. The two ways of counting overlap, so the larger stands. */
static void add_sharing(struct memory *memory, const struct group_sources *sources,
                        const struct sharing_row *sum, double distance_bytes)
{
    const struct run *run = memory->index->report->run;
    const struct group_source *taker = SOURCE_OF(sources, sum);
    const struct group_source *writer = group_sources_find_nearest(sources, sum->writer, 0, sum->object);
    double scale = taker->instruction->scale;
    double further = sum->contended > sum->transfers ? (double)(sum->contended - sum->transfers) : 0;
    double further_true = further > 0 ? further * (double)sum->true_contended / (double)sum->contended : 0;
    double further_bytes = further_true * taker->instruction->access_bytes;
    double transfers = (double)sum->transfers + further;
    struct sharing_pair *sharing = g_new(struct sharing_pair, 1);
    *sharing = (struct sharing_pair){
        .writer = writer ? writer->group : NULL,
        .taker_place = code_place_of(run, taker->caller ? taker->caller : taker->code),
        .writer_place = code_place_of(run, writer && writer->caller ? writer->caller : sum->writer),
        .taker_writes = taker->instruction->traits & TRAIT_WRITE,
        .transfers = scale * transfers,
        .false_transfers = scale * (transfers - (double)sum->true_transfers - further_true),
        .early_transfers = scale * (double)sum->early_transfers,
        .contended = scale * (double)sum->contended,
        .used_bytes = scale * ((double)sum->used_bytes + further_bytes),
        .distance_bytes = or_else(share_of(distance_bytes, transfers), 0),
        .samples = (double)sum->samples,
    };
    add_transfers(taker->group, 0, scale * further, scale * further_bytes);
    g_ptr_array_add(memory->sharings, sharing);
    g_ptr_array_add(taker->group->sharings, sharing);
}

static void add_sharings(struct memory *memory, const struct group_sources *sources)
{
    struct run *pairs = run_create("", "");
    FOR_EACH_ROW (sources->pool, sharing, row) {
        const struct group_source *taker = SOURCE_OF(sources, row);
        double scale = taker->instruction->scale;
        add_transfers(taker->group, row->distance, scale * (double)row->transfers,
                      scale * (double)row->used_bytes);
        struct sharing_row pair = *row;
        pair.distance = 0;
        run_add_row(pairs, TABLE_sharing, &pair);
    }
    FOR_EACH_ROW (pairs, sharing, pair) {
        struct sharing_row key = *pair;
        double distance_bytes = 0;
        for (key.distance = 0; key.distance <= CACHE_SIZES; key.distance++) {
            const struct sharing_row *row = run_find_row(sources->pool, TABLE_sharing, &key);
            distance_bytes +=
                row ? (double)row->transfers * (double)cache_size_bytes((unsigned)key.distance) : 0;
        }
        add_sharing(memory, sources, pair, distance_bytes);
    }
    run_destroy(pairs);
}

void memory_add_pairs(struct memory *memory, const struct group_sources *sources)
{
    add_reuses(memory, sources);
    add_prefetch_uses(memory, sources);
    add_sharings(memory, sources);
}
