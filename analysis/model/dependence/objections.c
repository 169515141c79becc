#include "analysis/model/dependence/objections.h"

#include "analysis/model/dependence/sightings.h"

/* Bursts must have followed a load through this many runs, or else this many executions. */
#define TELLING_RUNS 4
#define TELLING_LOOKS 256

/* Where an outer loop steps on, the first runs may be taken for part of the trip before. Dependences in fewer
 * of the runs than this prove nothing. */
#define STRAY_RUNS 0.02

bool legality_object(struct legality *legality, enum legal verdict, const struct body_access *reader,
                     const struct body_access *writer)
{
    /* An adaptation is no use while something else is unknown. */
    static const int gravity[] = {
        [LEGAL_SEEMINGLY] = 0, [LEGAL_IF_ADAPTED] = 1, [LEGAL_UNSEEN] = 2, [LEGAL_NOT] = 3};
    if (gravity[verdict] <= gravity[legality->verdict])
        return false;
    *legality = (struct legality){verdict, reader ? reader->group : NULL, writer ? writer->group : NULL,
                                  reader ? reader->code : 0, writer ? writer->code : 0};
    return true;
}

void legality_check_body(struct legality *legality, const struct loop_body *body)
{
    if (body->has_effects || body->is_partial)
        legality_object(legality, body->has_effects ? LEGAL_NOT : LEGAL_UNSEEN, NULL, NULL);
}

static double count_meetings(const struct dependences_row *row, unsigned carriers, unsigned orders)
{
    double count = 0;
    for (int i = 0; i < CARRIERS; i++)
        if (carriers & 1U << i)
            count += (orders & STORE_FIRST ? (double)row->flows[i] : 0) +
                     (orders & LOAD_FIRST ? (double)row->overwrites[i] : 0);
    return count;
}

enum legal legal_by_sightings(struct report *report, const struct body_access *load,
                              const struct body_access *store, unsigned carriers, unsigned orders)
{
    const struct dependences_row *all = sighted_dependences(report, load->code, 0);
    const struct dependences_row *row = sighted_dependences(report, load->code, store->code);
    double count = count_meetings(row, carriers, orders);
    double looks = (double)all->looks, runs = (double)all->runs;
    /* A strided load is astray only in the shortest runs, and at the start of a burst. */
    if (load->group->pattern == PATTERN_STRIDED &&
        (double)row->flows[CARRIER_UNCLEAR] <= STRAY_RUNS * looks &&
        (double)row->overwrites[CARRIER_UNCLEAR] <= STRAY_RUNS * looks)
        count = count_meetings(row, carriers & ~(1U << CARRIER_UNCLEAR), orders);
    if (count > STRAY_RUNS * runs)
        return LEGAL_NOT;
    bool is_in_outer_loop = load->group->loop->children->len > 0;
    bool has_runs = load->group->pattern == PATTERN_STRIDED && !access_joins_rows(load) && !is_in_outer_loop;
    bool was_followed = runs >= TELLING_RUNS || (is_in_outer_loop && looks >= TELLING_RUNS) ||
                        (looks >= TELLING_LOOKS && (!has_runs || carriers == WITHIN_RUN));
    return was_followed && count + count_meetings(all, carriers, orders) == 0 ? LEGAL_SEEMINGLY
                                                                              : LEGAL_UNSEEN;
}

bool store_follows_row_pointers(struct report *report, const struct loop_body *body,
                                const struct body_access *store)
{
    bool loads_pointers = false;
    if (object_is_one_array(store->group->object))
        return false;
    FOR_EACH_ACCESS (body, load) {
        const struct dependences_row *row = sighted_dependences(report, load->code, store->code);
        if (row->backs[0] || row->backs[1])
            return false;
        loads_pointers |= load->reads && access_moves(load) && load->member->access_bytes >= sizeof(uint64_t);
    }
    return loads_pointers;
}

const struct body_access *load_of_update(struct report *report, const struct loop_body *body,
                                         const struct body_access *store)
{
    FOR_EACH_ACCESS (body, load) {
        if (!load->reads || load->group->object != store->group->object)
            continue;
        struct sighted_gap gap = sighted_gap_within(report, load->code, store->code);
        if (gap_is_constant(gap) && gap.least_bytes == 0)
            return load;
    }
    return NULL;
}

const struct body_access *body_moving_store(const struct loop_body *body)
{
    FOR_EACH_ACCESS (body, access)
        if (access->writes && !access_stands_still(access))
            return access;
    return NULL;
}
