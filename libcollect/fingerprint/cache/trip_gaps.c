#include "libcollect/fingerprint/cache/trip_gaps.h"

#include "libcollect/fingerprint/cache/unbundle.h"

#include <stdlib.h>

#define MAX_TRIP_ACCESSES 96
#define MAX_ANCHORS 6
#define NO_STEP INT64_MIN

struct trip_access {
    struct access access;
    int64_t step;    /* to its address in the next trip, or NO_STEP */
    uintptr_t block; /* the start of its object; 0 for all memory without a name */
};

struct sampled_trip {
    unsigned count;
    struct trip_access accesses[MAX_TRIP_ACCESSES];
};

static bool has_own_place(const struct trace_site *site)
{
    return site->bytes && !site->in_library &&
           !(site->traits & (TRAIT_PREFETCH | TRAIT_GATHER | TRAIT_STRING | TRAIT_CALL));
}

/* Reads from `*index` up to where the first instruction comes again. False if it does not, or if another does
 * before it, as in an inner loop. */
static bool read_trip(const struct selection *selection, uint32_t *index, struct sampled_trip *trip)
{
    trip->count = 0;
    for (; *index < selection->batch->count; ++*index) {
        struct access access = unbundled_access(selection, *index);
        if (!has_own_place(access.site))
            continue;
        for (unsigned i = 0; i < trip->count; i++)
            if (trip->accesses[i].access.site->code == access.site->code)
                return i == 0;
        if (trip->count == MAX_TRIP_ACCESSES)
            return false;
        trip->accesses[trip->count++] = (struct trip_access){access, NO_STEP, 0};
    }
    return false;
}

static bool pushes_return_address(const struct trace_site *site)
{
    return site->bytes && (site->traits & (TRAIT_CALL | TRAIT_WRITE)) == (TRAIT_CALL | TRAIT_WRITE);
}

/* A trip is taken to begin with the lowest instruction outside the functions that it calls. The accesses from
 * `from` up to `to` are one period of the loop. Returns the end of the part if no whole period follows. */
static uint32_t find_trip_start(const struct selection *selection, uint32_t from, uint32_t to)
{
    struct access lowest = unbundled_access(selection, from);
    uint64_t return_slot = 0;
    for (uint32_t i = from; i < to; i++) {
        struct access access = unbundled_access(selection, i);
        if (pushes_return_address(access.site) && access.address > return_slot) {
            return_slot = access.address;
            lowest = access;
        }
    }
    uint64_t first_code = lowest.site->code;
    for (uint32_t i = lowest.index + 1; i < selection->batch->count; i++) {
        struct access access = unbundled_access(selection, i);
        if (access.site->bytes && access.site->code == first_code)
            return lowest.index;
        if (return_slot) {
            return_slot = access.address == return_slot ? 0 : return_slot;
        } else if (access.site->bytes) {
            lowest = access.site->code < lowest.site->code ? access : lowest;
            return_slot = pushes_return_address(access.site) ? access.address : 0;
        }
    }
    return (uint32_t)selection->batch->count;
}

static bool find_trip(const struct selection *selection, uint32_t index, struct sampled_trip *trip)
{
    struct sampled_trip next;
    if (!read_trip(selection, &index, &next))
        return false;
    index = find_trip_start(selection, next.accesses[0].access.index, index);
    if (!read_trip(selection, &index, trip) || !read_trip(selection, &index, &next))
        return false;
    for (struct trip_access *each = trip->accesses; each < trip->accesses + trip->count; each++) {
        for (unsigned i = 0; i < next.count && each->step == NO_STEP; i++)
            if (next.accesses[i].access.site->code == each->access.site->code)
                each->step = (int64_t)(next.accesses[i].access.address - each->access.address);
        struct object_range range = objects_find(each->access.address);
        each->block = range.object->kind == OBJECT_OTHER ? 0 : range.low;
    }
    return true;
}

static int64_t gap_between(const struct trip_access *access, const struct trip_access *anchor)
{
    return (int64_t)(access->access.address - access->block - (anchor->access.address - anchor->block));
}

static bool is_stack_slot(const struct trip_access *access)
{
    return access->access.site->traits & TRAIT_STACK && (access->step == 0 || access->step == NO_STEP);
}

/* The copies of an unrolled store need one anchor between them. */
static bool is_copy(const struct trip_access *store, const struct trip_access *anchor)
{
    return store->block == anchor->block && store->step == anchor->step && store->step != NO_STEP &&
           llabs(gap_between(store, anchor)) < llabs(store->step);
}

/* The stores, and a load that moves if none of those does. */
static unsigned choose_anchors(const struct sampled_trip *trip, const struct trip_access **anchors)
{
    unsigned count = 0;
    const struct trip_access *mover = NULL;
    bool store_moves = false;
    for (const struct trip_access *each = trip->accesses; each < trip->accesses + trip->count; each++) {
        bool moves = each->step && each->step != NO_STEP;
        bool is_new = each->access.site->traits & TRAIT_WRITE && !is_stack_slot(each) && count < MAX_ANCHORS;
        for (unsigned i = 0; is_new && i < count; i++)
            is_new = !is_copy(each, anchors[i]);
        if (is_new)
            anchors[count++] = each;
        store_moves |= is_new && moves;
        mover = !mover && moves ? each : mover;
    }
    if (mover && !store_moves && count < MAX_ANCHORS)
        anchors[count++] = mover;
    return count;
}

static void book_gap(struct sources *sources, struct source *source, const struct trip_access *access,
                     const struct trip_access *anchor)
{
    int64_t gap = gap_between(access, anchor);
    struct gaps_key key = {access->access.site->code, anchor->access.site->code,
                           access->block == anchor->block};
    struct gaps_row *row = gap > -GAP_ZERO && gap < GAP_ZERO
                               ? sources_row(sources, source, TABLE_gaps, &key, source_accesses(source))
                               : NULL;
    if (!row)
        return;
    uint64_t cell = (uint64_t)(GAP_ZERO + gap);
    row->trips++;
    row->least = row->least && row->least < cell ? row->least : cell;
    row->most = row->most > cell ? row->most : cell;
}

unsigned trip_gaps_sample(struct sources *sources, const struct selection *selection, uint64_t random)
{
    struct sampled_trip trip;
    if (selection->batch->may_have_gap ||
        !find_trip(selection, (uint32_t)(random % (selection->batch->count / 2 + 1)), &trip))
        return 0;
    const struct trip_access *anchors[MAX_ANCHORS];
    unsigned anchor_count = choose_anchors(&trip, anchors), rows = 0;
    for (const struct trip_access *each = trip.accesses; each < trip.accesses + trip.count; each++) {
        bool is_lined_up = false; /* with an anchor in another block; one is enough */
        for (unsigned i = 0; i < anchor_count && !is_stack_slot(each); i++) {
            const struct trip_access *anchor = anchors[i];
            bool keeps_pace = each->step == anchor->step && each->step && each->step != NO_STEP;
            if (each == anchor || (each->block != anchor->block && (is_lined_up || !keeps_pace)))
                continue;
            is_lined_up |= each->block != anchor->block;
            book_gap(sources, &sources->list[sources_find(sources, selection, &anchor->access)], each,
                     anchor);
            rows++;
        }
    }
    return rows;
}
