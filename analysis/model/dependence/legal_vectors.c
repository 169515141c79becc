/* Whether the trips of an innermost loop can run side by side. */
#include "analysis/base/numbers.h"
#include "analysis/model/dependence/carried_values.h"
#include "analysis/model/dependence/dependences.h"
#include "analysis/model/dependence/objections.h"
#include "analysis/model/dependence/sightings.h"

/* No compiler runs trips this far apart together. */
#define VECTOR_REACH_TRIPS 64

/* In the source, as far as lines tell. A statement reads before it writes. */
static bool stores_first(const struct body_access *store, const struct body_access *other)
{
    if (!store->place.line || !other->place.line)
        return store->code < other->code;
    return store->place.line < other->place.line;
}

static void object_at(struct vector_legality *result, enum legal verdict, const struct body_access *reader,
                      const struct body_access *writer, double trips)
{
    bool is_nearer =
        verdict == LEGAL_NOT && result->legality.verdict == LEGAL_NOT && trips < result->distance_trips;
    if (is_nearer)
        result->legality.verdict = LEGAL_SEEMINGLY;
    if (legality_object(&result->legality, verdict, reader, writer))
        result->distance_trips = trips;
}

static double forwarded_trips(struct report *report, const struct body_access *load,
                              const struct body_access *store)
{
    double trips = NAN;
    FOR_EACH_ELEMENT (dependences_forwardings(report, load->code), struct forwarding, forwarding)
        if (forwarding->store == store->code)
            trips = fmin(trips, forwarding->back + 1);
    return trips;
}

/* Vectors keep the order of the statements, so only a dependence against that order breaks. */
static void check_distances(struct report *report, struct vector_legality *result,
                            const struct body_access *store, const struct body_access *other,
                            const struct meetings *meetings)
{
    const struct stride *strides = store->group->strides;
    for (unsigned i = 0; i < meetings->count; i++) {
        const double *trips = meetings->distances[i].trips;
        double source_trips = fabs(meetings->gap_bytes) / access_source_step_bytes(report, store);
        /* In an unrolled loop the gap is from some copy to some other, and the distance in whole trips. */
        if (fabs(strides[0].bytes) > group_step_bytes(store->group))
            source_trips = fabs(trips[0]);
        if (trips[0] && !trips[1] && !trips[2] && source_trips < VECTOR_REACH_TRIPS &&
            (trips[0] < 0) != stores_first(store, other))
            object_at(result, LEGAL_NOT, other, store, source_trips);
    }
}

static bool may_be_invariant(const struct body_access *load)
{
    return load->reads && !load->writes && access_stands_still(load) &&
           load->group->object->kind != OBJECT_MODULE_DATA;
}

static void check_pair(struct report *report, struct vector_legality *result, const struct loop_body *body,
                       const struct body_access *store, const struct body_access *other)
{
    struct meetings meetings = meetings_of(report, store, other);
    if (meetings.kind == MEETING_UNIFORM && access_stands_still(store))
        result->accumulator = store->group;
    else if (meetings.kind == MEETING_UNIFORM)
        check_distances(report, result, store, other, &meetings);
    if (meetings.kind == MEETING_NEVER || meetings.kind == MEETING_UNIFORM || !other->reads)
        return;
    bool is_in_step = meetings.kind == MEETING_IN_STEP;
    if (is_in_step && store_follows_row_pointers(report, body, store))
        return;
    enum legal verdict =
        legal_by_sightings(report, other, store, WITHIN_RUN, is_in_step ? STORE_FIRST : EITHER_FIRST);
    if (verdict == LEGAL_NOT && may_be_invariant(other) && access_moves(store)) {
        result->invariant = other->group;
        result->invariant_code = other->code;
        verdict = LEGAL_IF_ADAPTED;
    }
    object_at(result, verdict, other, store, forwarded_trips(report, other, store));
}

/* One in an array that the loop stores to is the likeliest. */
static const struct body_access *find_invariant(struct report *report, const struct loop_body *body)
{
    const struct body_access *found = NULL;
    FOR_EACH_ACCESS (body, load) {
        bool is_updated = false, shares_array = false;
        if (!may_be_invariant(load))
            continue;
        FOR_EACH_ACCESS (body, store)
            if (store->writes && accesses_share_array(store, load)) {
                shares_array = true;
                is_updated |= meetings_of(report, store, load).kind == MEETING_UNIFORM;
            }
        if (!is_updated && (!found || shares_array))
            found = load;
    }
    return found;
}

struct vector_legality legality_of_vectors(struct report *report, const struct program_loop *loop)
{
    struct vector_legality result = {.distance_trips = NAN};
    g_autoptr(LoopBody) body = loop_body_create(report, loop, NULL);
    result.legality.verdict = loop_was_traced(loop) ? LEGAL_SEEMINGLY : LEGAL_UNSEEN;
    legality_check_body(&result.legality, body);
    FOR_EACH_ACCESS (body, store) {
        if (!store->writes)
            continue;
        const struct body_access *invariant = result.invariant ? NULL : find_invariant(report, body);
        if (invariant) {
            result.invariant = invariant->group;
            result.invariant_code = invariant->code;
        }
        if (store->group->pattern != PATTERN_STRIDED && !store_follows_row_pointers(report, body, store))
            legality_object(&result.legality, LEGAL_UNSEEN, NULL, store);
        FOR_EACH_ACCESS (body, other)
            if (other != store || store->reads)
                check_pair(report, &result, body, store, other);
    }
    struct carried_values carried = carried_values_of(report, loop, body);
    if (carried.recurrence)
        object_at(&result, LEGAL_NOT, carried.recurrence, carried.recurrence, 1);
    if (!carried.is_known && body_moving_store(body))
        legality_object(&result.legality, LEGAL_UNSEEN, NULL, NULL);
    return result;
}
