#include "analysis/model/scaling/scaling.h"

#include "analysis/base/numbers.h"
#include "analysis/model/parallel/efficiency.h"
#include "analysis/model/run/incompleteness.h"
#include "analysis/model/run/suspension.h"
#include "common/arrays.h"

#include <string.h>

#define MAX_PREDICTED_CORES 1000000000

/* A trace window does a little of the program's work in much time. The work is valued at the speed at which
 * the rest of the run executed instructions. */
double run_untraced_s(struct report *report)
{
    const struct run *run = report->run;
    const struct run_facts *facts = report_facts(report);
    double running_s = report_running_s(report), traced_wall_s = 0, traced_cpu_s = 0, work_s = 0, traced = 0,
           untraced = 0;
    FOR_EACH_ROW (run, threads, thread)
        traced_wall_s = MAX(traced_wall_s, (double)thread->traced_ns / 1e9);
    if (facts->mode != MODE_SAMPLE || traced_wall_s == 0)
        return running_s;
    FOR_EACH_ROW (run, windows, window)
        traced_cpu_s += (double)window->trace_ns / 1e9;
    FOR_EACH_ROW (run, samples, sample)
        work_s += sample->activity == ACTIVITY_WORK ? (double)sample->time_ns / 1e9 : 0;
    FOR_EACH_ROW (run, instructions, row) {
        double per_execution = row->executions ? (double)row->instructions / (double)row->executions : 0;
        traced += per_execution * (double)row->traced;
        untraced += per_execution * ((double)row->executions - (double)row->traced);
    }
    double useful_share = work_s * traced / untraced / traced_cpu_s;
    bool is_plausible = useful_share >= 0 && useful_share < 1 && traced_wall_s < running_s;
    return is_plausible ? running_s - traced_wall_s * (1 - useful_share) : running_s;
}

double run_serial_share(struct report *report)
{
    const GArray *ranks = report_efficiency(report)->ranks;
    double serial_s = 0, useful_s = 0;
    FOR_EACH_ELEMENT (ranks, const struct rank_time, rank) {
        serial_s += rank->openmp_workers ? rank->serial_s : 0;
        useful_s += rank->openmp_workers ? rank->useful_s : 0;
    }
    return serial_s / useful_s;
}

double run_preempted_share(struct report *report)
{
    const struct run_facts *facts = report_facts(report);
    double preempted_s = 0;
    FOR_EACH_ROW (report->run, waits, wait)
        preempted_s += (double)wait->preempted_ns / 1e9;
    return preempted_s / (facts->recorded_s * (double)facts->cores);
}

static void destroy_point(void *data)
{
    struct scaling_point *point = data;
    g_ptr_array_unref(point->runs);
    g_free(point);
}

static void destroy_series(void *data)
{
    struct scaling_series *series = data;
    g_free(series->name);
    g_ptr_array_unref(series->points);
    g_array_unref(series->timings);
    g_free(series);
}

static void destroy(void *data)
{
    struct scaling *scaling = data;
    g_ptr_array_unref(scaling->series);
    g_ptr_array_unref(scaling->points);
    g_ptr_array_unref(scaling->left_out);
    g_free(scaling);
}

static bool same_label_and_size(const struct run_facts *a, const struct run_facts *b)
{
    return a->size == b->size && a->threads == b->threads && a->nodes == b->nodes &&
           strcmp(a->label, b->label) == 0;
}

static struct scaling_point *point_for(GPtrArray *points, const struct run_facts *facts)
{
    FOR_EACH_IN (points, struct scaling_point, point)
        if (same_label_and_size(facts, point->facts) && facts->mode == point->facts->mode &&
            strcmp(facts->command, point->facts->command) == 0)
            return point;
    struct scaling_point *point = g_new(struct scaling_point, 1);
    *point = (struct scaling_point){.runs = g_ptr_array_new(), .facts = facts};
    g_ptr_array_add(points, point);
    return point;
}

static double elapsed_of(const GPtrArray *runs, size_t index)
{
    return report_running_s(runs->pdata[index]);
}

static int compare_runs(const void *a, const void *b)
{
    return compare_rising(report_running_s((struct report *)a), report_running_s((struct report *)b));
}

static void summarize_repeats(struct scaling_point *point)
{
    GPtrArray *runs = point->runs;
    sort_items(runs, compare_runs);
    size_t lower = (runs->len - 1) / 2, upper = runs->len / 2;
    point->typical = runs->pdata[lower];
    point->facts = report_facts(point->typical);
    point->cores = (double)point->facts->cores;
    point->elapsed_s = (elapsed_of(runs, lower) + elapsed_of(runs, upper)) / 2;
    point->untraced_s = (run_untraced_s(runs->pdata[lower]) + run_untraced_s(runs->pdata[upper])) / 2;
    point->min_s = elapsed_of(runs, 0);
    point->max_s = elapsed_of(runs, runs->len - 1);
}

/* A command may differ from size to size, as when it names the threads. Two commands at one size are two
 * problems, though, and two modes are two ways of timing. */
static char *name_series(const GPtrArray *points, const struct run_facts *facts)
{
    bool has_commands = false, has_modes = false;
    for (size_t i = 0; i < points->len; i++) {
        const struct run_facts *a = ((struct scaling_point *)points->pdata[i])->facts;
        for (size_t j = 0; j < i && strcmp(a->label, facts->label) == 0; j++) {
            const struct run_facts *b = ((struct scaling_point *)points->pdata[j])->facts;
            has_commands |= same_label_and_size(a, b) && strcmp(a->command, b->command) != 0;
            has_modes |= same_label_and_size(a, b) && a->mode != b->mode;
        }
    }
    GString *name = g_string_new(facts->label);
    if (has_commands)
        g_string_append_printf(name, " (%s)", facts->command);
    if (has_modes)
        g_string_append_printf(name, " in %s mode", mode_name(facts->mode));
    return g_string_free(name, false);
}

static struct scaling_series *series_named(struct scaling *scaling, const char *name)
{
    FOR_EACH_IN (scaling->series, struct scaling_series, series)
        if (strcmp(series->name, name) == 0)
            return series;
    struct scaling_series *series = g_new(struct scaling_series, 1);
    *series = (struct scaling_series){.name = g_strdup(name),
                                      .points = g_ptr_array_new_with_free_func(destroy_point),
                                      .timings = g_array_new(false, false, sizeof(struct timing))};
    g_ptr_array_add(scaling->series, series);
    return series;
}

static int compare_points(const void *a, const void *b)
{
    const struct scaling_point *first = a, *second = b;
    int order = compare_rising(first->cores, second->cores);
    return order ? order : compare_rising((double)first->facts->threads, (double)second->facts->threads);
}

static void finish_series(struct scaling *scaling, struct scaling_series *series)
{
    sort_items(series->points, compare_points);
    FOR_EACH_IN (series->points, struct scaling_point, point) {
        /* On CPUs of its own, a run might have been shorter by what it waited for them. */
        double noise_s =
            fmax((point->max_s - point->min_s) / 2, run_preempted_share(point->typical) * point->elapsed_s);
        struct timing timing = {point->cores, point->untraced_s, noise_s};
        g_array_append_val(series->timings, timing);
        g_ptr_array_add(scaling->points, point);
    }
    series->has_fit = !scaling->is_weak &&
                      amdahl_fit((struct timing *)series->timings->data, series->timings->len, &series->fit);
}

/* NULL if the run's time can be used. */
static char *reason_to_leave_out(const struct run_facts *facts, const struct run *run)
{
    if (!facts->is_complete)
        return incompleteness_describe(run);
    if (facts->mode == MODE_FULL)
        return g_strdup("Full mode distorts its time.");
    return facts->elapsed_s > 0 && facts->cores > 0 ? NULL : g_strdup("It has no elapsed time.");
}

static void *build(struct report *report)
{
    struct scaling *scaling = g_new(struct scaling, 1);
    *scaling = (struct scaling){.is_weak = report_option(report, "weak"),
                                .series = g_ptr_array_new_with_free_func(destroy_series),
                                .points = g_ptr_array_new(),
                                .left_out = g_ptr_array_new_with_free_func(g_free)};
    g_autoptr(GPtrArray) points = g_ptr_array_new();
    for (size_t i = 0; i < report->runs->len; i++) {
        struct report *run = report_for_run(report, report->runs->pdata[i]);
        const struct run_facts *facts = report_facts(run);
        g_autofree char *reason = reason_to_leave_out(facts, run->run);
        if (reason)
            g_ptr_array_add(scaling->left_out,
                            g_strdup_printf("Run %s (%s) is left out. %s", facts->id, facts->label, reason));
        else
            g_ptr_array_add(point_for(points, facts)->runs, run);
    }
    FOR_EACH_IN (points, struct scaling_point, point) {
        summarize_repeats(point);
        g_autofree char *name = name_series(points, point->facts);
        point->series = series_named(scaling, name);
        g_ptr_array_add(point->series->points, point);
    }
    FOR_EACH_IN (scaling->series, struct scaling_series, series)
        finish_series(scaling, series);
    return scaling;
}

const struct scaling *report_scaling(struct report *report)
{
    static const struct model_kind kind = {build, destroy};
    return report_model(report, &kind);
}

const struct scaling_point *scaling_point_of(const struct scaling *scaling, const struct run *run)
{
    FOR_EACH_IN (scaling->points, const struct scaling_point, point)
        FOR_EACH_IN (point->runs, struct report, repeat)
            if (repeat->run == run)
                return point;
    return NULL;
}

const struct scaling_point *scaling_baseline(struct report *report, GError **error)
{
    const struct scaling *scaling = report_scaling(report);
    const char *wanted = report_option(report, "baseline");
    const struct scaling_point *smallest = NULL;
    FOR_EACH_IN (scaling->points, const struct scaling_point, point)
        if ((!wanted || strcmp(point->facts->label, wanted) == 0) &&
            (!smallest || point->cores < smallest->cores))
            smallest = point;
    if (smallest)
        return smallest;
    const struct run *run = report_find_run(report, wanted, error);
    const struct scaling_point *point = run ? scaling_point_of(scaling, run) : NULL;
    if (run && !point)
        report_refuse_usage(error, "--baseline %s: that run is incomplete, or its time is distorted", wanted);
    return point;
}

double scaling_speedup(const struct scaling *scaling, const struct scaling_point *point,
                       const struct scaling_point *base)
{
    return base->elapsed_s / point->elapsed_s * (scaling->is_weak ? point->cores / base->cores : 1);
}

double scaling_efficiency(const struct scaling *scaling, const struct scaling_point *point,
                          const struct scaling_point *base)
{
    return scaling_speedup(scaling, point, base) * base->cores / point->cores;
}

double scaling_serial_fraction(const struct scaling *scaling, const struct scaling_point *point)
{
    const struct scaling_point *base = series_smallest(point->series);
    double growth = point->cores / base->cores;
    if (growth == 1)
        return NAN;
    if (scaling->is_weak)
        return growth * (1 - base->untraced_s / point->untraced_s) / (growth - 1);
    struct timing pair[] = {{base->cores, base->untraced_s, 0}, {point->cores, point->untraced_s, 0}};
    struct amdahl_fit fit;
    return amdahl_fit(pair, G_N_ELEMENTS(pair), &fit) ? fit.serial_fraction.value : NAN;
}

uint64_t scaling_predicted_cores(const struct report *report)
{
    const char *text = report_option(report, "predict");
    guint64 cores;
    return text && g_ascii_string_to_unsigned(text, 10, 1, MAX_PREDICTED_CORES, &cores, NULL) ? cores : 0;
}

static bool check(const struct report *report, GError **error)
{
    const char *text = report_option(report, "predict");
    return !text || scaling_predicted_cores(report) ||
           report_refuse_usage(error, "--predict %s: give a number of cores", text);
}

static const struct report_option options[] = {
    {"baseline", "RUN", "the id or label that scaling and compare measure against"},
    {"weak", NULL, "the problem grows in step with the cores"},
    {"predict", "CORES", "also predict the time on this many cores"},
    {0}};

const struct option_group scaling_options = {
    .name = "scaling", .title = "Several runs:", .options = options, .check = check};
