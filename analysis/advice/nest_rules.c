/* Runs the nest rules, and turns what each fix spares into a share of the run. */
#include "analysis/advice/finding.h"
#include "analysis/advice/folding.h"
#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"

#include <string.h>

DECLARE_REGISTRY(spot_nest_rules, struct nest_rule);

/* One rule's result on one nest, over all levels. */
struct rule_result {
    struct issue *issue; /* worded for one level */
    const struct loop_nest *nest;
    double chance;
    double run_left; /* the share of the run that earlier fixes of the nest leave */
};

static bool rule_applies(const struct nest_rule *rule, const struct loop_nests *nests,
                         const struct loop_nest *nest, const struct judged_level *level)
{
    if ((nest->in_library && !rule->judges_libraries) || !nest->main)
        return false;
    if (rule->levels >= AT_NO_LEVEL)
        return level->is_nearest && (rule->levels == AT_NO_LEVEL || (nests->is_timed && nests->is_of_run));
    if (nest->flows[level->index]->len == 0 || nest->accesses < MIN_NEST_ACCESSES)
        return false;
    switch (rule->levels) {
    case AT_NEAREST_LEVEL:
        return level->is_nearest;
    case AT_OUTER_LEVELS:
        return level->is_last || !level->is_nearest;
    case AT_LAST_LEVEL:
        return level->is_last;
    default:
        return true;
    }
}

static struct demands less(const struct demands *demands, const struct demands *spared)
{
    struct demands rest = *demands;
    demands_add(&rest, spared, -1);
    /* Vectors and reciprocals may each have spared most of it. */
    rest.core.divide_ns = fmax(rest.core.divide_ns, 0);
    return rest;
}

/* From the last level inwards, so that each is credited with what it adds to the gain. */
static struct rule_result judge_levels(const struct nest_rule *rule, const struct loop_nests *nests,
                                       struct loop_nest *nest, struct finding_state *state)
{
    struct rule_result result = {.nest = nest};
    double best_ns = -INFINITY, saved_ns = 0;
    for (size_t i = nests->level_count; i-- > 0;) {
        if (!rule_applies(rule, nests, nest, &nests->levels[i]))
            continue;
        double chance = finding_judge(rule, nests, nest, &nests->levels[i], state);
        if (!state->issue)
            continue;
        struct demands after = less(&nest->left, &state->spared);
        double added_ns = nests_modelled_ns(nests, &nest->left) - nests_modelled_ns(nests, &after) - saved_ns;
        saved_ns += added_ns;
        if (added_ns > best_ns || (rule->sizes_blocks && added_ns > NOTABLE_LEVEL_GAIN * saved_ns)) {
            best_ns = added_ns;
            result.issue = state->issue;
            result.chance = chance;
        }
    }
    return result;
}

/* What the fix saves if it is the only one made. A nest's issues never promise more than its time. */
static bool set_gain(const struct loop_nests *nests, struct loop_nest *nest,
                     const struct finding_state *state, const struct rule_result *result)
{
    struct demands after = less(&nest->first, &state->spared);
    struct saving saving = nest_saving(nests, nest, &after, state->is_thorough);
    double saved_ns = saving.likely * nests_modelled_ns(nests, &nest->first), share = nest_share(nests, nest);
    if (below_or_unknown(
            saved_ns,
            fmax(MIN_NEST_GAIN * (nests_modelled_ns(nests, &nest->left) + nest->called_ns), MIN_SAVED_NS)))
        return false;
    /* Only other instructions can be slower. */
    saving.low = state->recodes ? saving.low : fmax(saving.low, 0);
    if (saving.low < -MIN_NEST_GAIN)
        return false;
    double likely = fmin(saving.likely * result->chance, 1 - nest->claimed);
    nest->claimed += likely;
    result->issue->gain = share * likely;
    result->issue->gain_low =
        share * fmin(saving.low * (saving.low > 0 ? pow(result->chance, 2) : 1), likely);
    result->issue->gain_high = share * saving.high;
    return true;
}

static void judge_nest(const struct nest_rule *rule, const struct loop_nests *nests, struct loop_nest *nest,
                       struct issue_list *issues, GArray *results)
{
    struct finding_state state = {issues, rule->kind, .texts = g_string_chunk_new(256)};
    struct rule_result result = judge_levels(rule, nests, nest, &state);
    g_string_chunk_free(state.texts);
    result.run_left = 1 - nest_share(nests, nest) * nest->claimed;
    bool is_kept = result.issue && result.chance > 0 && nest_share(nests, nest) >= MIN_NEST_SHARE &&
                   set_gain(nests, nest, &state, &result);
    if (!is_kept)
        state.sure.core = (struct core_times){0};
    nest->left = less(&nest->left, &state.sure);
    if (!is_kept)
        return;
    nest->has_cause |= state.is_sure && rule->levels < AT_NO_LEVEL;
    nest->is_recoded |= state.recodes;
    g_array_append_val(results, result);
}

static double share_of_fetches(const struct loop_nests *nests, const struct loop_nest *nest)
{
    double all = 0;
    FOR_EACH_IN (nests->all, struct loop_nest, each)
        all += each->fetches[nests->level_count - 1];
    return nest->fetches[nests->level_count - 1] / all;
}

/* Waiting for other ranks or threads does not make a loop matter less. */
static bool is_worth_saying(const struct nest_rule *rule, const struct loop_nests *nests,
                            const struct rule_result *result)
{
    const struct run_facts *facts = report_facts(nests->report);
    double gain = result->issue->gain / fmax(result->run_left, LEAST_RUN_LEFT);
    if (nests->is_timed && facts->work_s > 0)
        gain = fmax(gain,
                    gain * facts->sampled_s / facts->work_s * result->nest->threads / (double)facts->threads);
    if (rule->stage >= STAGE_WRITEBACK_HOT_SPOT && gain >= MIN_HOT_SPOT_GAIN &&
        share_of_fetches(nests, result->nest) >= HOT_SPOT_FETCHES)
        return true;
    return gain >= fmax(rule->min_gain,
                        rule->kind->class == CLASS_SLOWSPOT ? MIN_SLOWSPOT_GAIN : MIN_OPPORTUNITY_GAIN);
}

static void run_rule(const struct nest_rule *rule, const struct loop_nests *nests, struct issue_list *issues)
{
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(struct rule_result));
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    FOR_EACH_IN (nests->all, struct loop_nest, nest)
        judge_nest(rule, nests, nest, issues, results);
    FOR_EACH_ELEMENT (results, const struct rule_result, result)
        g_ptr_array_add(found, result->issue);
    folding_join_edits(found);
    FOR_EACH_ELEMENT (results, const struct rule_result, result)
        if (!is_worth_saying(rule, nests, result))
            result->issue->gain = 0;
}

static int by_stage(const void *left, const void *right)
{
    const struct nest_rule *a = left, *b = right;
    return a->stage != b->stage ? (int)a->stage - (int)b->stage : strcmp(a->kind->name, b->kind->name);
}

void nest_rules_find(struct report *report, struct issue_list *issues)
{
    if (report_memory(report)->no_counts)
        return;
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    FOR_EACH_REGISTERED (spot_nest_rules, entry)
        g_ptr_array_add(rules, (void *)*entry);
    sort_items(rules, by_stage);

    /* Issues that get no gain here keep their 0, and the list drops them. */
    struct loop_nests *nests = nests_create(report);
    FOR_EACH_IN (rules, struct nest_rule, rule)
        run_rule(rule, nests, issues);
    nests_destroy(nests);
}
