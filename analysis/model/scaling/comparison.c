#include "analysis/model/scaling/comparison.h"

#include "analysis/base/numbers.h"
#include "analysis/model/calls/function_times.h"
#include "analysis/model/run/default_run.h"
#include "analysis/model/run/suspension.h"
#include "analysis/model/scaling/loop_pairs.h"
#include "analysis/model/scaling/scaling.h"
#include "common/arrays.h"

#include <string.h>

static const struct run *run_before(const GPtrArray *runs, const struct run *after)
{
    unsigned place = 0;
    while (runs->pdata[place] != after)
        place++;
    for (unsigned i = place; i-- > 0;)
        if (strcmp(run_label(runs->pdata[i]), run_label(after)) != 0)
            return runs->pdata[i];
    if (runs->len == 1)
        return NULL;
    return runs->pdata[place > 0 ? place - 1 : 1];
}

/* A faster version is lighter, so weights must not decide here. The tools that a script ran around the
 * program are left out, if that leaves two runs. */
static GPtrArray *comparable_runs(const struct report *report)
{
    GPtrArray *runs = g_ptr_array_new();
    for (int takes_tools = 0; takes_tools <= 1 && runs->len < 2; takes_tools++) {
        g_ptr_array_set_size(runs, 0);
        FOR_EACH_IN (report->runs, const struct run, run)
            if (takes_tools || !run_is_tool(run) || run_is_tool(report->run))
                g_ptr_array_add(runs, (void *)run);
    }
    return runs;
}

bool comparison_choose(struct report *report, struct report *runs[SIDES], GError **error)
{
    const char *baseline = report_option(report, "baseline");
    g_autoptr(GPtrArray) comparable = comparable_runs(report);
    const struct run *after =
        report_option(report, "run") ? report->run : comparable->pdata[comparable->len - 1];
    const struct run *before =
        baseline ? report_find_run(report, baseline, error) : run_before(comparable, after);
    if (baseline && !before)
        return false;
    /* The baseline was made last, or both runs have its label. */
    if (baseline && before == after && !report_option(report, "run") && report->runs->len > 1) {
        const struct run *other = run_before(comparable, before);
        *(strcmp(run_label(other), baseline) == 0 ? &before : &after) = other;
    }
    if (before == after && report->runs->len > 1)
        return report_refuse_usage(error, "--baseline and --run name the same run, %s", after->id);
    runs[BEFORE] = before && before != after ? report_for_run(report, before) : NULL;
    runs[AFTER] = report_for_run(report, after);
    return true;
}

struct compared_times comparison_times(struct report *report, struct report *const runs[SIDES])
{
    const struct scaling *scaling = report_scaling(report);
    const struct scaling_point *points[SIDES] = {scaling_point_of(scaling, runs[BEFORE]->run),
                                                 scaling_point_of(scaling, runs[AFTER]->run)};
    struct compared_times times;
    for (int side = 0; side < SIDES; side++) {
        const struct scaling_point *point = points[BEFORE] != points[AFTER] ? points[side] : NULL;
        times.elapsed_s[side] = point ? point->elapsed_s : report_running_s(runs[side]);
        times.untraced_s[side] = point ? point->untraced_s : run_untraced_s(runs[side]);
    }
    return times;
}

static void destroy_code(void *data)
{
    struct compared_code *code = data;
    g_free(code->function);
    g_free(code);
}

static struct compared_code *add_code(GPtrArray *list, const char *function, const struct program_loop *loop)
{
    struct compared_code *code = g_new(struct compared_code, 1);
    *code = (struct compared_code){.function = function_stable_name(function), .loop = loop};
    g_ptr_array_add(list, code);
    return code;
}

static void add_loop(struct compared_side *side, const struct program_loop *loop,
                     const struct cache_target *target)
{
    side->is_present = true;
    side->time_s += loop->work.time_s;
    side->samples += loop->work.samples;
    struct traffic traffic = loop_traffic(loop, target);
    if (traffic.basis == BASIS_UNAVAILABLE)
        return;
    if (side->has_traffic)
        traffic_add(&side->traffic, &traffic);
    else
        side->traffic = traffic;
    side->has_traffic = true;
}

static void add_functions(GPtrArray *list, struct report *const runs[SIDES],
                          const struct cache_target *target)
{
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    for (int side = 0; side < SIDES; side++) {
        const GPtrArray *loops = report_memory(runs[side])->loops;
        FOR_EACH_IN (loops, const struct program_loop, loop) {
            g_autofree char *name = function_stable_name(loop->place.function);
            struct compared_code *code = g_hash_table_lookup(by_name, name);
            if (!code) {
                code = add_code(list, name, NULL);
                g_hash_table_insert(by_name, code->function, code);
            }
            add_loop(&code->sides[side], loop, target);
        }
    }
}

static void add_loops(GPtrArray *list, struct report *const runs[SIDES], const struct cache_target *target)
{
    g_autoptr(GArray) pairs = loop_pairs_find(runs[BEFORE], runs[AFTER]);
    FOR_EACH_ELEMENT (pairs, const struct loop_pair, pair) {
        const struct program_loop *shown = pair->after ? pair->after : pair->before;
        struct compared_code *code = add_code(list, shown->place.function, shown);
        if (pair->before)
            add_loop(&code->sides[BEFORE], pair->before, target);
        if (pair->after)
            add_loop(&code->sides[AFTER], pair->after, target);
    }
}

static double change_s(const struct compared_code *code)
{
    return fabs(code->sides[AFTER].time_s - code->sides[BEFORE].time_s);
}

static int compare_changes(const void *a, const void *b)
{
    return compare_falling(change_s(a), change_s(b));
}

GPtrArray *comparison_list_code(struct report *const runs[SIDES], const struct cache_target *target)
{
    GPtrArray *list = g_ptr_array_new_with_free_func(destroy_code);
    add_functions(list, runs, target);
    add_loops(list, runs, target);
    sort_items(list, compare_changes);
    return list;
}
