/* Whether the trips of a loop and of one around it may run in another order. */
#include "analysis/base/numbers.h"
#include "analysis/model/dependence/carried_values.h"
#include "analysis/model/dependence/loop_calls.h"
#include "analysis/model/dependence/objections.h"

/* The loops from an innermost one out to some other. One level of strides may stand for several loops but
 * never the reverse, so these have no more levels than there are loops. */
struct loop_band {
    struct report *report;
    const struct program_loop *inner;
    int last_level;
    struct loop_body *body, *between; /* the inner loop, and all else in the outer one */
    struct carried_values carried;
    bool copies_work_arrays; /* the fix gives each trip of the outer loop its own */
};

static int last_level_of(const struct program_loop *inner, const struct program_loop *outer)
{
    int level = 0;
    for (; inner && inner != outer; inner = inner->parent)
        level++;
    return level;
}

static struct loop_band band_open(struct report *report, const struct program_loop *inner,
                                  const struct program_loop *outer, struct legality *legality)
{
    struct loop_band band = {.report = report,
                             .inner = inner,
                             .last_level = last_level_of(inner, outer),
                             .body = loop_body_create(report, inner, NULL),
                             .between = loop_body_create(report, outer, inner)};
    band.carried = carried_values_of(report, inner, band.body);
    /* Any loop that runs between the outer one and the inner one's function may hold the call. */
    bool may_hold_call = false;
    FOR_EACH_IN (band.between->loops, struct program_loop, loop)
        may_hold_call |= outer->function != inner->function && loop->is_loop && loop != outer &&
                         loop->function != inner->function && loop_calls(report, loop);
    band.last_level += may_hold_call;
    legality->verdict =
        band.body->accesses->len && inner->children->len == 0 ? LEGAL_SEEMINGLY : LEGAL_UNSEEN;
    legality_check_body(legality, band.body);
    legality_check_body(legality, band.between);
    if (band.carried.has_state || (band.carried.recurrence && band.carried.outlives_run))
        legality_object(legality, LEGAL_NOT, band.carried.recurrence, band.carried.recurrence);
    return band;
}

static void band_close(struct loop_band *band)
{
    loop_body_destroy(band->body);
    loop_body_destroy(band->between);
}

/* Bursts are too short to see what the trips of a third loop need of each other. */
static enum legal judge_by_sightings(const struct loop_band *band, const struct body_access *load,
                                     const struct body_access *store, unsigned orders)
{
    if (band->last_level == 1)
        return legal_by_sightings(band->report, load, store, WITHIN_RUNS, orders);
    return object_is_one_array(store->group->object) ||
                   legal_by_sightings(band->report, load, store, ANY_CARRIER, orders) == LEGAL_NOT
               ? LEGAL_NOT
               : LEGAL_UNSEEN;
}

/* Whether the access comes back to an element within the band, as c[i][j] does in the k loop or a[i + j]
 * in any: the number of loops in which it does. Unknown strides count if `counts_unknown`. */
static int count_returns(const struct loop_band *band, const struct body_access *access, bool counts_unknown)
{
    const struct stride *strides = access->group->strides;
    int count = access_stands_still(access) && access_joins_rows(access);
    for (int level = 0; level <= MIN(band->last_level, STRIDE_LEVELS - 1); level++)
        count += strides[level].bytes == 0 || (counts_unknown && isnan(strides[level].bytes));
    double a = fabs(strides[0].bytes), b = fabs(strides[1].bytes);
    bool overlaps = a > 0 && b > 0 && fmax(a, b) < fmin(a, b) * (strides[a > b].trips - 1) / 2;
    return count + 2 * overlaps;
}

static bool is_carried_outside(const struct loop_band *band, const struct trip_distance *distance)
{
    for (int level = band->last_level + 1; level < STRIDE_LEVELS; level++)
        if (distance->trips[level])
            return true;
    return false;
}

/* Loops can be put in any order if no dependence goes forward in one of them and back in another. */
static enum legal judge_permutation(const struct loop_band *band, const struct body_access *store,
                                    const struct trip_distance *distance)
{
    bool goes_forward = false, goes_back = false;
    for (int level = 0; level < STRIDE_LEVELS; level++) {
        goes_forward |= distance->trips[level] > 0;
        goes_back |= distance->trips[level] < 0;
    }
    if ((!goes_forward && !goes_back) || is_carried_outside(band, distance))
        return LEGAL_SEEMINGLY;
    if ((goes_forward && goes_back) || count_returns(band, store, false))
        return LEGAL_NOT;
    return count_returns(band, store, true) || band->last_level >= STRIDE_LEVELS ||
                   (distance->trips[0] && access_joins_rows(store))
               ? LEGAL_UNSEEN
               : LEGAL_SEEMINGLY;
}

/* A store that may hit one element in different trips of two loops. Returns whether it adds to it. */
static bool check_repeated_store(const struct loop_band *band, struct legality *legality,
                                 const struct body_access *store)
{
    bool is_scattered = store->group->pattern != PATTERN_STRIDED;
    if (is_scattered ? store_follows_row_pointers(band->report, band->body, store)
                     : count_returns(band, store, false) < 2)
        return false;
    if (load_of_update(band->report, band->body, store) || (band->carried.has_sum && !is_scattered))
        return true;
    legality_object(legality, LEGAL_UNSEEN, NULL, store);
    return false;
}

static bool is_of_inner_lines(const struct loop_band *band, const struct body_access *access)
{
    return loop_holds_line(band->report, band->inner, &access->member->place);
}

static bool comes_after(const struct loop_band *band, const struct body_access *access)
{
    const struct code_place *place = &access->member->place, *inner = &band->inner->place;
    if (is_of_inner_lines(band, access))
        return access->writes;
    /* Wherever the compiler has put it, the load of a sum's first value comes before the sum. */
    const struct operations_row *operation = FIND_ROW(band->report->run, operations, .code = access->code);
    if (access->reads && operation && operation->kind == OPERATION_MOVE &&
        operation->writes & band->carried.sum_registers)
        return false;
    /* The order of calls is not known, and this is the one that more often stands in the way. */
    if (access->group->loop->function != band->inner->function)
        return access->writes;
    return place->line && g_str_equal(place->file, inner->file) ? place->line > inner->line
                                                                : access->code > band->inner->code;
}

/* A work array or variable, which each trip of the outer loop fills anew. */
static bool is_reused_by_band(const struct loop_band *band, const struct body_access *store)
{
    const struct program_loop *loop = store->group->loop;
    int first = 0, last = band->last_level - last_level_of(band->inner, loop);
    /* In a loop beside the inner one, the first level is that loop's own. */
    if (loop->children->len == 0)
        first = last = loop->is_loop;
    for (int level = first; level <= CLAMP(last, first, STRIDE_LEVELS - 1); level++)
        if (store->group->strides[level].bytes == 0)
            return true;
    return false;
}

static bool is_updated_in_body(const struct loop_band *band, const struct body_access *load)
{
    FOR_EACH_ACCESS (band->body, store)
        if (store->writes && load_of_update(band->report, band->body, store) == load)
            return true;
    return false;
}

/* Whether each trip of the outer loop fills the array before one of the two reads it. */
static bool meet_in_work_array(const struct loop_band *band, const struct body_access *outside,
                               const struct body_access *inside)
{
    bool is_after = comes_after(band, outside);
    const struct body_access *first = is_after ? inside : outside;
    return first->writes && !first->reads &&
           (is_after ? inside->group->strides[1].bytes == 0 : is_reused_by_band(band, outside));
}

/* To get a loop of its own, a statement must not be needed by an earlier one in a later trip. */
static enum legal judge_splitting(const struct loop_band *band, const struct body_access *outside,
                                  const struct body_access *inside)
{
    struct report *report = band->report;
    bool is_after = comes_after(band, outside), is_in_sibling = outside->group->loop->children->len == 0;
    if (band->copies_work_arrays && meet_in_work_array(band, outside, inside))
        return LEGAL_SEEMINGLY;
    if (outside->writes && is_reused_by_band(band, outside))
        return LEGAL_NOT;
    if (outside->writes && inside->reads) {
        unsigned order = is_after ? STORE_FIRST : LOAD_FIRST;
        /* One element for each trip of the outer loop, as when a sum is cleared or scaled. */
        if (is_updated_in_body(band, inside))
            return legal_by_sightings(report, inside, outside, WITHIN_RUNS, order) == LEGAL_NOT
                       ? LEGAL_NOT
                       : LEGAL_SEEMINGLY;
        return judge_by_sightings(band, inside, outside, order);
    }
    if (outside->reads && inside->writes && !is_of_inner_lines(band, outside)) {
        unsigned carriers = band->last_level > 1 ? ANY_CARRIER : is_in_sibling ? WITHIN_RUNS : WITHIN_RUN;
        enum legal verdict =
            legal_by_sightings(report, outside, inside, carriers, is_after ? LOAD_FIRST : STORE_FIRST);
        /* Another loop over what the inner one fills in every trip. */
        return is_in_sibling && count_returns(band, inside, false) > access_stands_still(inside) ? LEGAL_NOT
                                                                                                 : verdict;
    }
    return LEGAL_SEEMINGLY;
}

static void check_between(const struct loop_band *band, struct legality *legality)
{
    FOR_EACH_ACCESS (band->between, outside) {
        FOR_EACH_ACCESS (band->body, inside)
            if ((outside->writes || inside->writes) && accesses_share_array(outside, inside))
                legality_object(legality, judge_splitting(band, outside, inside),
                                outside->writes ? inside : outside, outside->writes ? outside : inside);
        if (!outside->writes || !comes_after(band, outside))
            continue;
        FOR_EACH_ACCESS (band->between, load)
            if (load->reads && !comes_after(band, load) && accesses_share_array(load, outside) &&
                legal_by_sightings(band->report, load, outside, WITHIN_RUN, STORE_FIRST) == LEGAL_NOT)
                legality_object(legality, LEGAL_NOT, load, outside);
    }
}

/* For a statement of an inlined function, that of its call in the loop. */
static unsigned line_in_loop(struct report *report, const struct program_loop *loop,
                             const struct body_access *access)
{
    const struct loops_row *row = FIND_ROW(report->run, loops, .loop = loop->code);
    const struct inlined_frames_row *frame;
    for (uint64_t depth = 0;
         row && (frame = FIND_ROW(report->run, inlined_frames, .code = access->code, .depth = depth));
         depth++)
        if (frame->file == row->file && frame->line >= row->line && frame->line <= row->last_line)
            return (unsigned)frame->line;
    return access->place.line;
}

/* Keeps the lowest, in order. */
static void add_line(unsigned lines[MAX_BETWEEN_LINES], unsigned line)
{
    for (int i = 0; i < MAX_BETWEEN_LINES && line && lines[i] != line; i++)
        if (!lines[i] || line < lines[i]) {
            unsigned later = lines[i];
            lines[i] = line;
            line = later;
        }
}

struct interchange_legality legality_of_interchange(struct report *report, const struct program_loop *inner,
                                                    const struct program_loop *outer)
{
    struct interchange_legality result = {0};
    if (!inner || !outer)
        return result;
    struct legality *legality = &result.legality;
    struct loop_band band = band_open(report, inner, outer, legality);
    bool has_store = false;
    FOR_EACH_ACCESS (band.body, store) {
        if (!store->writes)
            continue;
        has_store = true;
        result.reorders_sum |= check_repeated_store(&band, legality, store);
        FOR_EACH_ACCESS (band.body, other) {
            struct meetings meetings = meetings_of(report, store, other);
            if (meetings.kind == MEETING_OTHER && other->reads)
                legality_object(legality, judge_by_sightings(&band, other, store, EITHER_FIRST), other,
                                store);
            for (unsigned i = 0; i < meetings.count; i++)
                legality_object(legality, judge_permutation(&band, store, &meetings.distances[i]), other,
                                store);
        }
    }
    check_between(&band, legality);
    FOR_EACH_ACCESS (band.between, store) {
        has_store |= store->writes;
        if (!store->writes || is_of_inner_lines(&band, store))
            continue;
        add_line(comes_after(&band, store) ? result.lines_after : result.lines_before,
                 line_in_loop(report, outer, store));
        legality_object(legality, LEGAL_IF_ADAPTED, NULL, store);
    }
    result.reorders_sum |= inner->work.flops > 0 && (!has_store || band.carried.outlives_run);
    band_close(&band);
    return result;
}

/* How many trips a row must trail the one before; 0 if this dependence is not between rows. */
static double rows_lag(const struct loop_band *band, const struct body_access *store,
                       const struct trip_distance *distance)
{
    const struct stride *strides = store->group->strides;
    double rows = distance->trips[1];
    double along =
        distance->trips[0] * fabs(strides[0].bytes) / access_source_step_bytes(band->report, store);
    if (strides[1].bytes == 0 && !access_joins_rows(store))
        return 1 + (access_stands_still(store) ? 0 : ceil(fabs(along)));
    return rows && !is_carried_outside(band, distance) ? 1 + ceil(fmax(-along / rows, 0)) : 0;
}

struct rows_legality legality_of_rows_together(struct report *report, const struct program_loop *loop)
{
    struct rows_legality result = {0};
    if (!loop->parent)
        return result;
    struct legality *legality = &result.legality;
    struct loop_band band = band_open(report, loop, loop->parent, legality);
    band.copies_work_arrays = true;
    if (band.carried.outlives_run)
        legality_object(legality, LEGAL_NOT, NULL, NULL);
    FOR_EACH_ACCESS (band.body, store) {
        if (!store->writes)
            continue;
        if (check_repeated_store(&band, legality, store))
            legality_object(legality, LEGAL_NOT, store, store);
        FOR_EACH_ACCESS (band.body, other) {
            struct meetings meetings = meetings_of(report, store, other);
            if (meetings.kind == MEETING_OTHER && other->reads)
                legality_object(legality, judge_by_sightings(&band, other, store, EITHER_FIRST), other,
                                store);
            for (unsigned i = 0; i < meetings.count && (other->reads || store->group->strides[1].bytes != 0);
                 i++) {
                double lag = rows_lag(&band, store, &meetings.distances[i]);
                result.lag = fmax(result.lag, lag);
                if (meetings.distances[i].trips[0] &&
                    (access_joins_rows(store) || isnan(store->group->strides[1].bytes)))
                    legality_object(legality, LEGAL_UNSEEN, other, store);
                else if (lag > 0)
                    legality_object(legality, LEGAL_IF_ADAPTED, other, store);
            }
        }
    }
    check_between(&band, legality);
    band_close(&band);
    return result;
}
