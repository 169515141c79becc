#include "analysis/model/dependence/distances.h"

#include "analysis/base/numbers.h"
#include "analysis/model/dependence/sightings.h"

/* An object with more blocks than this is a table whose rows were allocated one by one. */
#define FEW_BLOCKS 16

/* Bursts in which this many trips were sampled are taken to have come near both ends of an array. */
#define TELLING_TRIPS 128
/* So are those that began and ended this far apart in a walk whose whole length they saw. */
#define TELLING_EXTENT_SHARE 0.75

/* Mean run lengths and counts may be off by this factor. */
#define TRIPS_TOLERANCE 2

/* A gap of one element is also a row less all its other elements, and runs are not known to the element. So
 * that way of splitting a gap counts only up to this share of a run. */
#define FAR_SPLIT_SHARE 0.75

struct offset_range {
    double low, high;
};

bool object_is_one_array(const struct data_object *object)
{
    return object->kind == OBJECT_GLOBAL ||
           ((object->kind == OBJECT_ALLOCATION || object->kind == OBJECT_MAPPING) &&
            object->live_bytes <= FEW_BLOCKS * object->bytes);
}

static struct offset_range range_of(const struct body_access *access)
{
    double first = access->member->first_offset, last = access->member->last_offset;
    return first < last && access_moves(access) ? (struct offset_range){first, last}
                                                : (struct offset_range){NAN, NAN};
}

double access_extent_bytes(const struct body_access *access)
{
    struct offset_range range = range_of(access);
    const struct stride *strides = access->group->strides;
    bool starts_over = strides[2].bytes == 0 || (strides[1].bytes == 0 && isnan(strides[2].bytes) &&
                                                 (!access->group->loop->parent || access_joins_rows(access)));
    double walked_bytes =
        fmax(fabs(strides[0].bytes) * strides[0].trips, fabs(strides[1].bytes) * strides[1].trips);
    double extent_bytes = range.high - range.low;
    return (starts_over && extent_bytes > TELLING_EXTENT_SHARE * walked_bytes) ||
                   access->sampled_trips >= TELLING_TRIPS
               ? extent_bytes
               : NAN;
}

bool accesses_share_array(const struct body_access *a, const struct body_access *b)
{
    if (a->group->object != b->group->object)
        return false;
    struct offset_range x = range_of(a), y = range_of(b);
    return !object_is_one_array(a->group->object) || isnan(access_extent_bytes(a) + access_extent_bytes(b)) ||
           (x.low <= y.high && y.low <= x.high);
}

double access_trips_per_run(const struct body_access *access)
{
    const struct program_loop *parent = access->group->loop->parent;
    return parent ? share_of(access->member->accesses, parent->work.most_executions) : NAN;
}

bool access_joins_rows(const struct body_access *access)
{
    return access->group->strides[0].trips > TRIPS_TOLERANCE * access_trips_per_run(access);
}

double access_source_step_bytes(struct report *report, const struct body_access *access)
{
    double step_bytes = group_step_bytes(access->group), width_bytes = access->member->access_bytes;
    if (step_bytes > width_bytes || width_bytes <= sizeof(double))
        return step_bytes;
    const struct operations_row *operation = FIND_ROW(report->run, operations, .code = access->code);
    const struct code_work *work = &access->group->loop->work;
    if (work->flops > 0)
        return work->flops_by_precision[PRECISION_DOUBLE] > work->flops / 2 ? sizeof(double) : sizeof(float);
    return operation && operation->element_bytes ? (double)operation->element_bytes : sizeof(int32_t);
}

/* Splits a gap into steps of each level, the longest stride first. */
struct gap_splitter {
    const struct stride *strides;
    int order[STRIDE_LEVELS], levels;
    double store_bytes, other_bytes;
    struct meetings *meetings;
};

static void split_gap(const struct gap_splitter *splitter, int place, double rest_bytes, bool is_nearest,
                      struct trip_distance distance)
{
    if (place == splitter->levels) {
        if (rest_bytes < splitter->store_bytes && -rest_bytes < splitter->other_bytes)
            splitter->meetings->distances[splitter->meetings->count++] = distance;
        return;
    }
    int level = splitter->order[place];
    const struct stride *stride = &splitter->strides[level];
    double exact = rest_bytes / stride->bytes;
    for (int above = 0; above <= (floor(exact) != exact); above++) {
        double trips = floor(exact) + above;
        bool stays_nearest = is_nearest && fabs(trips - exact) <= 0.5;
        double limit = !stays_nearest && place > 0    ? FAR_SPLIT_SHARE * stride->trips
                       : stride->trips_is_lower_bound ? INFINITY
                                                      : stride->trips;
        distance.trips[level] = trips;
        if (fabs(trips) < fmax(limit, 2))
            split_gap(splitter, place + 1, rest_bytes - trips * stride->bytes, stays_nearest, distance);
    }
}

static void find_distances(const struct body_access *store, const struct body_access *other,
                           struct meetings *meetings)
{
    struct gap_splitter splitter = {.strides = store->group->strides,
                                    .store_bytes = store->member->access_bytes,
                                    .other_bytes = other->member->access_bytes,
                                    .meetings = meetings};
    double covered_bytes = 0;
    for (int level = 0; level < STRIDE_LEVELS; level++) {
        const struct stride *stride = &splitter.strides[level];
        /* A level that only shifts what the inner ones cover, as along a diagonal, would make the split
         * ambiguous. */
        bool is_shift = level == STRIDE_LEVELS - 1 && splitter.levels == level &&
                        fabs(stride->bytes) < covered_bytes / TRIPS_TOLERANCE &&
                        fabs(stride->bytes) >= fabs(splitter.strides[splitter.order[level - 1]].bytes);
        if (none_or_unknown(fabs(stride->bytes)) || is_shift)
            continue;
        covered_bytes = fmax(covered_bytes, fabs(stride->bytes) * stride->trips);
        int place = splitter.levels++;
        for (; place > 0 && fabs(splitter.strides[splitter.order[place - 1]].bytes) < fabs(stride->bytes);
             place--)
            splitter.order[place] = splitter.order[place - 1];
        splitter.order[place] = level;
    }
    split_gap(&splitter, 0, meetings->gap_bytes, true, (struct trip_distance){{0}});
}

/* Few samples may all be from one run of the loop. */
static bool strides_differ(const struct body_access *a, const struct body_access *b)
{
    const struct stride *x = a->group->strides, *y = b->group->strides;
    return x[0].bytes != y[0].bytes ||
           (islessgreater(x[1].bytes, y[1].bytes) && access_joins_rows(a) == access_joins_rows(b));
}

struct meetings meetings_of(struct report *report, const struct body_access *store,
                            const struct body_access *other)
{
    struct meetings meetings = {.kind = MEETING_NEVER};
    if (!accesses_share_array(store, other))
        return meetings;
    struct sighted_gap gap = sighted_gap_within(report, other->code, store->code);
    if (gap.trips == 0 && object_is_one_array(store->group->object) &&
        store->group->loop == other->group->loop && store->sampled_trips > 0 && other->sampled_trips > 0)
        return meetings;
    meetings.kind = MEETING_OTHER;
    if (!gap_is_constant(gap))
        return meetings;
    meetings.gap_bytes = gap.least_bytes;
    if (store->group->pattern != PATTERN_STRIDED) {
        meetings.kind = meetings.gap_bytes == 0 ? MEETING_IN_STEP : MEETING_OTHER;
        return meetings;
    }
    if (strides_differ(store, other))
        return meetings;
    if (at_most_or_unknown(fabs(meetings.gap_bytes), access_extent_bytes(store)))
        find_distances(store, other, &meetings);
    /* Without the second stride, a gap that one run cannot cover may be one of rows. */
    bool may_be_rows = isnan(store->group->strides[1].bytes) &&
                       fabs(meetings.gap_bytes) >= fabs(store->group->strides[0].bytes) &&
                       isnan(access_extent_bytes(store));
    meetings.kind = meetings.count ? MEETING_UNIFORM : may_be_rows ? MEETING_OTHER : MEETING_NEVER;
    return meetings;
}
