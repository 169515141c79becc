/* Runs the cache rules, and turns the time that the cost model says they save into a share of the run. */
#include "analysis/advice/finding.h"
#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"

#include <string.h>

DECLARE_REGISTRY(spot_cache_rules, struct cache_rule);

/* One rule's result on one nest, over all levels. */
struct rule_result {
    struct issue *issue; /* worded for the level that gains most */
    const struct loop_nest *nest;
    double saved_ns, chance;
    bool is_sure, is_hot_spot;
};

static bool rule_applies(const struct cache_rule *rule, const struct loop_nest *nest,
                         const struct judged_level *level)
{
    if (nest->in_library && !rule->judges_libraries)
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

static struct rule_result judge_nest(const struct cache_rule *rule, const struct loop_nests *nests,
                                     struct loop_nest *nest, struct issue_list *issues)
{
    struct rule_result result = {.nest = nest, .is_hot_spot = rule->stage >= STAGE_WRITEBACK_HOT_SPOT};
    double best_ns = 0, before_ns = cost_ns(nest->cost) + nest->called_ns;
    for (size_t i = 0; i < nests->level_count; i++) {
        if (nest->flows[i]->len == 0 || nest->accesses < MIN_NEST_ACCESSES ||
            !rule_applies(rule, nest, &nests->levels[i]))
            continue;
        struct finding_state state = finding_judge(rule, nests, nest, &nests->levels[i], issues);
        if (!state.issue)
            continue;
        result.saved_ns += state.saved_ns;
        if (state.saved_ns > best_ns) {
            best_ns = state.saved_ns;
            result.issue = state.issue;
            result.chance = state.chance;
            result.is_sure = state.is_sure;
        }
    }
    if (result.saved_ns < fmax(MIN_NEST_GAIN * before_ns, MIN_SAVED_NS))
        result.issue = NULL;
    nest->has_cause |= result.issue && result.is_sure;
    return result;
}

static bool is_timed(const struct run_facts *facts)
{
    return facts->mode != MODE_FULL && facts->samples >= MIN_TIME_SAMPLES;
}

/* The share of the run that saving `saved_ns` of a nest's modelled time is worth. If the nest took longer
 * than modelled, the rest may be slower memory, which the fix saves too, or something else, which it does
 * not. The more of the model is saved, the likelier is the first. */
static double gain_of(const struct loop_nests *nests, const struct loop_nest *nest, double saved_ns,
                      double run_ns)
{
    const struct run_facts *facts = report_facts(nests->report);
    if (!is_timed(facts))
        return saved_ns / run_ns;
    double measured_ns = nest->time_s * 1e9;
    double saved_share = saved_ns / nest->whole_ns;
    double at_stake_ns =
        fmin(measured_ns, nest->whole_ns * pow(measured_ns / nest->whole_ns, (1 + saved_share) / 2));
    return saved_share * at_stake_ns / nest->threads / (nests->thread_s * 1e9);
}

/* Faster arithmetic gains little in a nest that waits for its data. */
static void limit_compute_gains(const struct loop_nests *nests, const struct rule_result *result,
                                struct issue_list *issues, double run_ns)
{
    struct cost faster = result->nest->first_cost;
    faster.compute_ns *= 1 - VECTOR_SAVING;
    double saved_ns = cost_ns(result->nest->first_cost) - cost_ns(faster);
    FOR_EACH_IN (issues->issues, struct issue, issue)
        if (issue->kind->group == GROUP_COMPUTE &&
            g_strcmp0(issue->place.loop, result->issue->place.loop) == 0)
            issue->gain = fmin(issue->gain, gain_of(nests, result->nest, saved_ns, run_ns));
}

static bool is_same_advice(const struct issue *a, const struct issue *b)
{
    return a->kind == b->kind && a->place.line && a->place.line == b->place.line &&
           g_strcmp0(a->place.file, b->place.file) == 0 &&
           g_strcmp0(a->place.function, b->place.function) == 0;
}

/* Compilers make several nests of one in the source. The largest speaks for them all. */
static void join_copies(const GArray *results)
{
    FOR_EACH_ELEMENT (results, struct rule_result, first)
        FOR_EACH_ELEMENT (results, struct rule_result, second) {
            struct issue *kept = first->issue, *copy = second->issue;
            if (kept == copy || none_or_unknown(copy->gain) || below_or_unknown(kept->gain, copy->gain) ||
                !is_same_advice(kept, copy))
                continue;
            kept->gain += copy->gain;
            kept->fetches += copy->fetches;
            kept->saved_fetches += copy->saved_fetches;
            copy->gain = 0;
        }
}

static double share_of_fetches(const struct loop_nests *nests, const struct loop_nest *nest)
{
    double all = 0;
    FOR_EACH_IN (nests->all, struct loop_nest, each)
        all += each->fetches[nests->level_count - 1];
    return nest->fetches[nests->level_count - 1] / all;
}

/* Waiting for other ranks or threads does not make a loop matter less. */
static bool is_worth_saying(const struct loop_nests *nests, const struct rule_result *result, double gain)
{
    const struct run_facts *facts = report_facts(nests->report);
    if (is_timed(facts) && facts->work_s > 0)
        gain = fmax(gain,
                    gain * facts->sampled_s / facts->work_s * result->nest->threads / (double)facts->threads);
    if (result->is_hot_spot && gain >= MIN_HOT_SPOT_GAIN &&
        share_of_fetches(nests, result->nest) >= HOT_SPOT_FETCHES)
        return true;
    return gain >= (result->issue->kind->class == CLASS_SLOWSPOT ? MIN_SLOWSPOT_GAIN : MIN_OPPORTUNITY_GAIN);
}

static void set_gains(const struct loop_nests *nests, const GArray *results, struct issue_list *issues)
{
    double run_ns = 0;
    FOR_EACH_IN (nests->all, struct loop_nest, nest)
        run_ns += nest->whole_ns;
    FOR_EACH_ELEMENT (results, const struct rule_result, result) {
        double gain = gain_of(nests, result->nest, result->saved_ns, run_ns);
        if (!is_worth_saying(nests, result, gain))
            continue;
        result->issue->gain = gain * result->chance;
        limit_compute_gains(nests, result, issues, run_ns);
    }
    join_copies(results);
}

static int by_stage(const void *left, const void *right)
{
    const struct cache_rule *a = left, *b = right;
    return a->stage != b->stage ? (int)a->stage - (int)b->stage : strcmp(a->kind->name, b->kind->name);
}

void cache_rules_find(struct report *report, struct issue_list *issues)
{
    if (report_memory(report)->no_traffic)
        return;
    g_autoptr(GPtrArray) rules = g_ptr_array_new();
    FOR_EACH_REGISTERED (spot_cache_rules, entry)
        g_ptr_array_add(rules, (void *)*entry);
    sort_items(rules, by_stage);

    /* Issues that get no gain here keep their 0, and the list drops them. */
    struct loop_nests *nests = nests_create(report);
    g_autoptr(GArray) results = g_array_new(FALSE, FALSE, sizeof(struct rule_result));
    FOR_EACH_IN (rules, struct cache_rule, rule)
        FOR_EACH_IN (nests->all, struct loop_nest, nest) {
            struct rule_result result = judge_nest(rule, nests, nest, issues);
            if (result.issue)
                g_array_append_val(results, result);
        }
    set_gains(nests, results, issues);
    nests_destroy(nests);
}
