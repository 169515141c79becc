#include "analysis/advice/kinds/nesting_plan.h"

#include "analysis/advice/code/compiling.h"
#include "analysis/advice/code/rewrite.h"
#include "analysis/advice/code/subscripts.h"
#include "analysis/base/numbers.h"
#include "analysis/model/program/variable_names.h"

/* A copy must be used this often to pay for itself. */
#define MIN_COPY_USES 8
/* Another remedy must leave this much less time than an interchange to be preferred. */
#define CLEARLY_FASTER 0.75

/* The same column, with no other loop between its runs. */
static bool repeats_column(const struct group_flow *flow)
{
    const struct access_group *group = flow->group;
    return group->pattern == PATTERN_STRIDED && group_step_bytes(group) >= LINE_BYTES && group->writes == 0 &&
           group->loop->parent && group_stands_still(group, 1) && group->strides[1].trips >= MIN_COPY_USES;
}

static bool crosses(const struct finding *finding, const struct group_flow *flow, struct crossing *crossing)
{
    if (flow_matters(flow) && crossing_wastes_lines(finding, flow, crossing))
        return true;
    if (flow->group->accesses < MIN_FLOW_SHARE * finding->nest->accesses)
        return false;
    /* Steps longer than any record are those of a column, even if no window saw the next one. */
    if (repeats_column(flow) && group_step_bytes(flow->group) > RECORD_BYTES &&
        traffic_fetch_ratio(&flow->traffic) > MOST) {
        *crossing = (struct crossing){.wasted = 1 - group_element_bytes(flow->group) / LINE_BYTES};
        return true;
    }
    return finding->level->is_nearest && finding->nests->is_timed && finding->nests->is_of_run &&
           crossing_in_cache(finding, flow, crossing);
}

/* Whether a flow would stay on one element if the crossing's outer loop were innermost. */
static bool would_stand_still(const struct finding *finding, const struct group_flow *flow,
                              const struct crossing *crossing)
{
    const struct access_group *group = flow->group;
    const char *index = crossing->along ? variable_loop_index(finding->report, crossing->along->code) : NULL;
    const char *text = variable_access_text(finding->report, group->place.code);
    if (crossing->level > 0 && !isnan(group->strides[crossing->level].bytes))
        return group_stands_still(group, crossing->level);
    if (text && index)
        return !subscripts_use(text, index);
    /* A loop that no burst saw step is the one that makes the passes over the array. */
    return crossing->along && crossing->along != group->loop->parent &&
           flow_passes(finding, flow) > MANY_PASSES;
}

/* Whether the loop would then keep adding into one element. */
static bool makes_chain(const struct finding *finding, const struct group_flow *lead,
                        const struct crossing *crossing)
{
    FOR_EACH_FLOW (finding, flow) {
        const struct access_group *group = flow->group;
        if (flow != lead && group->loop == lead->group->loop &&
            group->writes >= MIN_FLOW_SHARE * lead->group->accesses && !(group->traits & TRAIT_STACK) &&
            group->strides[0].bytes != 0 && would_stand_still(finding, flow, crossing))
            return true;
    }
    return false;
}

/* In a relaxation each row needs the one before as well, so an interchange only turns the chain. */
static enum chain_fate fate_of_own_chain(const struct finding *finding, const struct program_loop *loop,
                                         const struct crossing *crossing)
{
    enum chain_kind kind = loop_code_of(finding->report, loop)->chains.longest.kind;
    bool runs_both_ways =
        kind == CHAIN_RECURRENCE && crossing->along == loop->parent &&
        legality_of_rows_together(finding->report, loop).legality.verdict == LEGAL_IF_ADAPTED;
    return kind > CHAIN_COUNTER && !runs_both_ways ? CHAIN_GOES : CHAIN_STAYS;
}

static void consider(const struct finding *finding, const struct program_loop *loop,
                     enum nesting_remedy remedy, enum chain_fate chain, struct nesting_plan *plan)
{
    struct compiling compiling = compiling_of(finding->report, loop);
    struct loop_shape shape = rewrite_shape(finding->report, loop);
    bool has_sum = chain == CHAIN_COMES || (chain == CHAIN_STAYS && shape.has_ordered_sum);
    bool is_vector = (compiling.vectorizes || shape.lanes > 1) && shape.is_plain && !shape.has_choices &&
                     !loop_code_of(finding->report, loop)->chains.idle_exit &&
                     (!has_sum || compiling.reorders);
    struct rewrite rewrite = {.vector_bytes = is_vector ? compiling.vector_bytes : 0,
                              .chain = is_vector && chain == CHAIN_STAYS ? CHAIN_IN_VECTORS : chain};
    struct core_work after = compiling.optimizes ? rewrite_work(finding->report, loop, rewrite)
                                                 : loop_code_of(finding->report, loop)->work;
    double core_ns = nests_modelled_ns(
        finding->nests, &(struct demands){.core = core_work_times(&after, finding->nests->prices)});
    if (plan->remedy == REMEDY_NONE || core_ns < CLEARLY_FASTER * plan->core_ns) {
        plan->remedy = remedy;
        plan->after = after;
        plan->core_ns = core_ns;
    }
}

/* Whether the whole program would gain from swapping the array's subscripts. */
static bool is_mostly_crossed(const struct finding *finding, const struct data_object *object)
{
    double across = 0, along = 0;
    FOR_EACH_IN (object->groups, const struct access_group, group)
        *(group_step_bytes(group) >= finding->target->line_bytes ? &across : &along) +=
            group_stands_still(group, 0) ? 0 : group->accesses * group->access_bytes;
    return along < MOST * across;
}

static bool is_written_across(const struct finding *finding, const struct data_object *object)
{
    FOR_EACH_IN (object->groups, const struct access_group, group)
        if (group->writes > MIN_FLOW_SHARE * finding->nest->accesses &&
            group_step_bytes(group) >= finding->target->line_bytes)
            return true;
    return false;
}

const struct program_loop *nesting_copy_loop(const struct program_loop *loop)
{
    while (loop->parent)
        loop = loop->parent;
    return loop;
}

/* Whether a transposed copy that is made before the function's loops would be read far more than written. */
static bool copy_pays(const struct finding *finding, const struct group_flow *flow,
                      const struct crossing *crossing)
{
    double stores = 0;
    FOR_EACH_IN (flow->group->object->groups, const struct access_group, group)
        stores += group_stands_still(group, 0) ? 0 : group->writes;
    return crossing->along && crossing->along->parent &&
           crossing->along->function == flow->group->loop->function && flow->group->writes == 0 &&
           flow_passes(finding, flow) >= MIN_COPY_USES && flow->group->accesses >= MIN_COPY_USES * stores;
}

static struct nesting_plan make_plan(const struct finding *finding, const struct group_flow *flow,
                                     const struct crossing *crossing)
{
    const struct access_group *group = flow->group;
    const struct program_loop *loop = group->loop;
    struct nesting_plan plan = {.crossing = *crossing, .legal = crossing_legality(finding, flow, crossing)};
    enum legal legal = plan.legal.legality.verdict;
    bool has_along = crossing->along_bytes > 0;
    if (has_along && crossing_interchange_victim(finding, flow, crossing) && !repeats_column(flow))
        return plan;
    bool may_interchange =
        has_along && legal != LEGAL_NOT && !crossing_interchange_victim(finding, flow, crossing);
    enum chain_fate chain = may_interchange && crossing->along && makes_chain(finding, flow, crossing)
                                ? CHAIN_COMES
                                : fate_of_own_chain(finding, loop, crossing);
    if (may_interchange && legal != LEGAL_UNSEEN)
        consider(finding, loop, REMEDY_INTERCHANGE, chain, &plan);
    if (repeats_column(flow) &&
        legality_of_copy(finding->report, group, loop->parent).verdict == LEGAL_SEEMINGLY)
        consider(finding, loop, REMEDY_COLUMN, CHAIN_STAYS, &plan);
    bool may_turn = has_along && crossing->wasted > 0 && is_mostly_crossed(finding, group->object);
    if (plan.remedy == REMEDY_NONE && may_turn && is_written_across(finding, group->object))
        consider(finding, loop, REMEDY_LAYOUT, CHAIN_STAYS, &plan);
    if ((plan.remedy == REMEDY_NONE || (plan.remedy == REMEDY_INTERCHANGE && chain == CHAIN_COMES)) &&
        copy_pays(finding, flow, crossing))
        consider(finding, loop, REMEDY_TRANSPOSE, CHAIN_STAYS, &plan);
    if (plan.remedy == REMEDY_NONE && may_interchange)
        consider(finding, loop, REMEDY_INTERCHANGE, chain, &plan);
    if (plan.remedy == REMEDY_NONE && may_turn)
        consider(finding, loop, REMEDY_LAYOUT, CHAIN_STAYS, &plan);
    return plan;
}

/* The share of a flow's fetches that the plan for `lead` saves; negative if it does nothing for the flow. */
static double saved_share(const struct finding *finding, const struct group_flow *lead,
                          const struct nesting_plan *plan, const struct group_flow *flow)
{
    struct crossing crossing;
    if (plan->remedy != REMEDY_INTERCHANGE) {
        const struct data_object *object = flow->group->object;
        bool is_changed = object == lead->group->object ||
                          (plan->remedy == REMEDY_LAYOUT && is_mostly_crossed(finding, object)) ||
                          (plan->remedy == REMEDY_TRANSPOSE && copy_pays(finding, flow, &plan->crossing));
        return is_changed && crosses(finding, flow, &crossing) ? crossing.wasted : -1;
    }
    if (flow != lead && !flow->has_cause && flow->group->loop == lead->group->loop &&
        traffic_fetch_utilization(&flow->traffic) < POOR_UTILIZATION &&
        would_stand_still(finding, flow, &plan->crossing))
        return 1;
    return crosses(finding, flow, &crossing) &&
                   (!crossing.along || !plan->crossing.along || crossing.along == plan->crossing.along)
               ? crossing.wasted
               : -1;
}

/* Of two that spare as much: the faster, or else the one that moves fewer loops. */
static bool is_better(const struct nesting_plan *plan, const struct nesting_plan *other)
{
    if (plan->core_ns < CLEARLY_FASTER * other->core_ns || other->core_ns < CLEARLY_FASTER * plan->core_ns)
        return plan->core_ns < other->core_ns;
    return plan->crossing.along &&
           (!other->crossing.along || plan->crossing.along->depth > other->crossing.along->depth);
}

struct nesting_plan nesting_plan_find(const struct finding *finding, struct group_flow **lead)
{
    struct nesting_plan best = {0};
    struct crossing crossing;
    double most = 0;
    *lead = NULL;
    FOR_EACH_FLOW (finding, flow) {
        struct nesting_plan plan = crosses(finding, flow, &crossing) ? make_plan(finding, flow, &crossing)
                                                                     : (struct nesting_plan){0};
        if (plan.remedy == REMEDY_NONE)
            continue;
        double spared = 0;
        FOR_EACH_FLOW (finding, other) {
            double share = saved_share(finding, flow, &plan, other);
            spared += share < 0 ? 0
                                : share * (other->fetches + other->writebacks) +
                                      MIN_FLOW_SHARE * other->group->accesses;
        }
        if (spared > most / CLEARLY_FASTER || (spared > most * CLEARLY_FASTER && is_better(&plan, &best))) {
            best = plan;
            most = spared;
            *lead = flow;
        }
    }
    return best;
}

void nesting_plan_blame(struct finding *finding, struct group_flow *lead, const struct nesting_plan *plan)
{
    FOR_EACH_FLOW (finding, flow) {
        double share = saved_share(finding, lead, plan, flow);
        if (share >= 0)
            finding_blame(
                finding, flow,
                (struct relief){
                    .fetches = share, .writebacks = share, .misses = 1, .is_cause = true, .reorders = true});
    }
    finding->lead = lead;
}
