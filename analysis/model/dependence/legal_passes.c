/* Whether the passes of a loop over some arrays may be cut into blocks, or work on a copy. */
#include "analysis/base/numbers.h"
#include "analysis/model/dependence/carried_values.h"
#include "analysis/model/dependence/objections.h"
#include "analysis/model/dependence/sightings.h"

/* A neighbour is nearer than this share of its array. A longer gap is that to another array in the block. */
#define NEIGHBOUR_SHARE 0.25

static bool is_in_innermost_loop(const struct body_access *access)
{
    return access->group->loop->children->len == 0;
}

/* How far a load is from the element that its own loop stores; NAN if it does not keep pace with any. */
static double distance_from_store(struct report *report, const struct loop_body *body,
                                  const struct body_access *load)
{
    double nearest = NAN;
    FOR_EACH_ACCESS (body, store)
        if (store->writes && store->group->loop == load->group->loop)
            nearest = fmin(nearest, fabs(sighted_offset_gap_bytes(report, load->code, store->code)));
    return nearest;
}

static const struct body_access *find_writer(const struct loop_body *body, const struct body_access *load)
{
    FOR_EACH_ACCESS (body, store)
        if (store->writes && accesses_share_array(store, load))
            return store;
    return NULL;
}

/* Whether a load before an inner loop is the first of those that this hands on from trip to trip. */
static bool fills_register(struct report *report, const struct body_access *load)
{
    FOR_EACH_IN (load->group->loop->children, struct program_loop, inner) {
        if (!loop_holds_line(report, inner, &load->member->place))
            continue;
        g_autoptr(LoopBody) body = loop_body_create(report, inner, NULL);
        struct carried_values carried = carried_values_of(report, inner, body);
        if (carried.delayed || carried.recurrence)
            return true;
    }
    return false;
}

static void check_pass_load(struct report *report, struct blocking_legality *result,
                            const struct loop_body *body, const struct body_access *load)
{
    const struct body_access *store = find_writer(body, load);
    if (!store)
        return;
    double reach_bytes = distance_from_store(report, body, load);
    /* A compiler's scatter has no one place to measure from, and bursts may miss a light loop's update. */
    bool is_unmeasured =
        (store->member->traits & TRAIT_GATHER && access_moves(store)) ||
        (load->sampled_trips == 0 && load->place.line && load->place.line == store->place.line);
    enum legal verdict = LEGAL_IF_ADAPTED;
    if (reach_bytes == 0 || (!is_in_innermost_loop(load) && !is_in_innermost_loop(store)))
        verdict = LEGAL_SEEMINGLY;
    else if (isnan(reach_bytes) && !is_in_innermost_loop(load))
        verdict = access_stands_still(store) || fills_register(report, load) ? LEGAL_SEEMINGLY
                  : is_unmeasured                                            ? LEGAL_UNSEEN
                                                                             : LEGAL_NOT;
    else if (isnan(reach_bytes) && !is_unmeasured)
        verdict = object_is_one_array(load->group->object) ||
                          legal_by_sightings(report, load, store, ANY_CARRIER, EITHER_FIRST) == LEGAL_NOT
                      ? LEGAL_NOT
                      : LEGAL_UNSEEN;
    else if (at_least_or_unknown(reach_bytes, NEIGHBOUR_SHARE * load->group->object->bytes))
        verdict = LEGAL_UNSEEN;
    else
        result->reach_bytes = fmax(result->reach_bytes, reach_bytes);
    legality_object(&result->legality, verdict, load, store);
}

/* Between two long passes, windows seldom catch a load. If it has the same address in every pass, it is no
 * parameter of that pass, and may take a value from what the one before wrote. */
static bool may_probe_result(struct report *report, const struct loop_body *body,
                             const struct body_access *load)
{
    const struct operations_row *row = FIND_ROW(report->run, operations, .code = load->code);
    return load->is_unlocated && row && !(row->traits & OPERATION_LOCAL) && row->element_bytes &&
           body_moving_store(body) &&
           !carried_registers_change(report->run, load->group->loop->function, row->machine_loop,
                                     row->addresses);
}

/* As x[j] in a product of a matrix and a vector: a factor that is loaded once for each run of `inner`, and so
 * is not in the body. If the pass computes that array, every block needs all of the pass before. */
static void check_hoisted_loads(struct legality *legality, const struct loop_body *body,
                                const struct program_loop *inner)
{
    FOR_EACH_IN (inner->groups, const struct access_group, group) {
        const struct body_access *writer = NULL;
        bool is_listed = false;
        FOR_EACH_ACCESS (body, access) {
            if (access->group->object != group->object)
                continue;
            is_listed |= access->group->loop == inner;
            writer = access->writes && access_moves(access) && is_in_innermost_loop(access) ? access : writer;
        }
        if (writer && !is_listed && group->reads > 0 && object_is_one_array(group->object))
            legality_object(legality, LEGAL_NOT, NULL, writer);
    }
}

/* As a dot product in a solver: the next pass needs the sum over all blocks. */
static void check_sums(struct report *report, struct legality *legality, const struct loop_body *body)
{
    const struct program_loop *checked = NULL;
    FOR_EACH_ACCESS (body, load) {
        const struct program_loop *loop = load->group->loop;
        if (legality->verdict == LEGAL_NOT || loop == checked || !load->reads || !access_moves(load) ||
            !is_in_innermost_loop(load))
            continue;
        const struct body_access *store = find_writer(body, load);
        if (!store)
            continue;
        checked = loop;
        g_autoptr(LoopBody) own = loop_body_create(report, loop, NULL);
        struct carried_values carried = carried_values_of(report, loop, own);
        if (carried.has_sum && !carried.recurrence)
            legality_object(legality, LEGAL_NOT, load, store);
    }
}

struct blocking_legality legality_of_blocking(struct report *report, const struct program_loop *inner,
                                              const struct program_loop *passes)
{
    struct blocking_legality result = {.legality.verdict =
                                           loop_was_traced(inner) ? LEGAL_SEEMINGLY : LEGAL_UNSEEN};
    const struct program_loop *root = passes ? passes : inner;
    while (!passes && root->parent)
        root = root->parent;
    g_autoptr(LoopBody) body = loop_body_create(report, root, NULL);
    legality_check_body(&result.legality, body);
    /* A count window may have missed the call that leads there. */
    if (!g_ptr_array_find(body->loops, inner, NULL))
        legality_object(&result.legality, LEGAL_UNSEEN, NULL, NULL);
    FOR_EACH_ACCESS (body, access) {
        if (access->reads)
            check_pass_load(report, &result, body, access);
        if (access->reads && access->group->loop == passes && may_probe_result(report, body, access))
            legality_object(&result.legality, LEGAL_UNSEEN, access, NULL);
        /* Without the loop of the passes, what this one writes may come back as what it reads. */
        if (!passes && access->writes && !load_of_update(report, body, access))
            legality_object(&result.legality, LEGAL_UNSEEN, NULL, access);
        if (access->writes && group_is_irregular(access->group) &&
            !store_follows_row_pointers(report, body, access))
            legality_object(&result.legality, LEGAL_NOT, NULL, access);
    }
    check_hoisted_loads(&result.legality, body, inner);
    check_sums(report, &result.legality, body);
    g_autoptr(LoopBody) own = loop_body_create(report, inner, NULL);
    struct carried_values carried = carried_values_of(report, inner, own);
    const struct body_access *recurrence = carried.recurrence;
    if (carried.has_state)
        legality_object(&result.legality, LEGAL_NOT, NULL, NULL);
    if (recurrence) {
        result.reach_bytes = fmax(result.reach_bytes, access_source_step_bytes(report, recurrence));
        legality_object(&result.legality, LEGAL_IF_ADAPTED, recurrence, recurrence);
    }
    return result;
}

struct legality legality_of_copy(struct report *report, const struct access_group *reader,
                                 const struct program_loop *loop)
{
    struct legality legality = {LEGAL_UNSEEN};
    if (!loop || none_or_unknown(reader->traced))
        return legality;
    g_autoptr(LoopBody) body = loop_body_create(report, loop, NULL);
    legality.verdict = body->has_effects || body->is_partial ? LEGAL_UNSEEN : LEGAL_SEEMINGLY;
    FOR_EACH_ELEMENT (reader->members, struct group_member, member) {
        struct body_access load = {.group = reader,
                                   .member = member,
                                   .code = member->place.code,
                                   .reads = true,
                                   .sampled_trips = sighted_trips(report, member->place.code),
                                   .place = member->place};
        if (!(member->traits & TRAIT_READ))
            continue;
        FOR_EACH_ACCESS (body, store) {
            if (!store->writes || !accesses_share_array(store, &load))
                continue;
            enum meeting kind =
                store->group->loop == reader->loop ? meetings_of(report, store, &load).kind : MEETING_OTHER;
            bool is_stale = kind != MEETING_OTHER ||
                            legal_by_sightings(report, &load, store, ANY_CARRIER, STORE_FIRST) == LEGAL_NOT;
            if (kind != MEETING_NEVER)
                legality_object(&legality, is_stale ? LEGAL_NOT : LEGAL_UNSEEN, &load, store);
        }
    }
    return legality;
}
