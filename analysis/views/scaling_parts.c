#include "analysis/views/scaling_parts.h"

#include "analysis/base/numbers.h"
#include "analysis/model/calls/function_times.h"
#include "analysis/model/scaling/scaling_losses.h"

#define MAX_CHARTED_SERIES 8
#define LISTED_ROWS 6

/* Losses and functions below this share of the larger run's core time are noise. */
#define NOTABLE_CORE_TIME_SHARE 0.01

static void add_curves(struct chart *chart, const struct scaling *scaling, const struct scaling_point *base,
                       bool shows_speedup)
{
    chart->x = (struct chart_axis){"Cores", UNIT_INTEGER, true};
    for (size_t i = 0; i < scaling->series->len && i < MAX_CHARTED_SERIES; i++) {
        const struct scaling_series *series = scaling->series->pdata[i];
        struct chart_series *curve = chart_add_series(chart, series->name, SERIES_MARKED_LINE);
        FOR_EACH_IN (series->points, const struct scaling_point, point) {
            double y = shows_speedup ? scaling_speedup(scaling, point, base)
                                     : scaling_efficiency(scaling, point, base);
            struct chart_point *mark = series_add(curve, point->cores, y, NULL);
            if (point->runs->len > 1) {
                mark->low = y * point->elapsed_s / point->max_s;
                mark->high = y * point->elapsed_s / point->min_s;
            }
        }
    }
}

static int compare_cores(const void *a, const void *b)
{
    return compare_rising(*(const double *)a, *(const double *)b);
}

/* Each number of cores once, rising. */
static GArray *list_cores(const struct scaling *scaling)
{
    GArray *cores = g_array_new(false, false, sizeof(double));
    FOR_EACH_IN (scaling->points, const struct scaling_point, point)
        g_array_append_val(cores, point->cores);
    g_array_sort(cores, compare_cores);
    for (unsigned i = cores->len; i-- > 1;)
        if (g_array_index(cores, double, i) == g_array_index(cores, double, i - 1))
            g_array_remove_index(cores, i);
    return cores;
}

void scaling_parts_add_charts(struct sheet *sheet, const struct scaling *scaling,
                              const struct scaling_point *base)
{
    g_autoptr(GArray) cores = list_cores(scaling);
    if (cores->len < 2)
        return;
    struct chart *speedup = sheet_add_chart(sheet, CHART_XY, scaling->is_weak ? "Scaled speedup" : "Speedup");
    speedup->y = (struct chart_axis){"Speedup", UNIT_FACTOR, true};
    speedup->skips_text = cores->len == 2;
    add_curves(speedup, scaling, base, true);
    struct chart_series *ideal = chart_add_series(speedup, "ideal", SERIES_DASHED);
    FOR_EACH_ELEMENT (cores, const double, count)
        series_add(ideal, *count, *count / base->cores, NULL);

    struct chart *efficiency = sheet_add_chart(sheet, CHART_XY, "Efficiency");
    efficiency->y = (struct chart_axis){"Efficiency", UNIT_RATIO, false};
    efficiency->skips_text = true;
    add_curves(efficiency, scaling, base, false);
}

/* "8 cores". The text is never freed, as a column's must not be. */
static const char *cores_heading(double cores)
{
    g_autofree char *heading = g_strdup_printf("%.0f %s", cores, cores == 1 ? "core" : "cores");
    return g_intern_string(heading);
}

void scaling_parts_add_versions(struct sheet *sheet, const struct scaling *scaling,
                                const struct scaling_point *base)
{
    static const struct sheet_column first[] = {{"label", "Version", UNIT_TEXT, SHOW_ALWAYS, "SPOT_LABEL."},
                                                {0}};
    g_autoptr(GArray) cores = list_cores(scaling);
    if (scaling->series->len < 2 || cores->len < 2)
        return;
    struct sheet *part = sheet_add_part(sheet, "Speedup of each version by cores", first);
    part->shows_all_rows = true;
    static const char help[] = "Against the baseline, with the best split into ranks and threads.";
    FOR_EACH_ELEMENT (cores, const double, count) {
        const char *heading = cores_heading(*count);
        sheet_add_column(part, (struct sheet_column){heading, heading, UNIT_FACTOR, SHOW_USUALLY, help},
                         NULL);
    }
    FOR_EACH_IN (scaling->series, const struct scaling_series, series) {
        struct sheet_row *row = sheet_add_row(part);
        row_set_text(row, "label", series->name);
        FOR_EACH_IN (series->points, const struct scaling_point, point) {
            const char *column = cores_heading(point->cores);
            row_set(row, column, fmax(row_number(row, column), scaling_speedup(scaling, point, base)));
        }
    }
}

static const struct sheet_column prediction_columns[] = {
    {"cores", "Cores", UNIT_INTEGER, SHOW_ALWAYS, "A size that was not run."},
    {"elapsed_s", "Elapsed", UNIT_SECONDS, SHOW_ALWAYS, "The time by Amdahl's law."},
    {"low_s", "From", UNIT_SECONDS, SHOW_ALWAYS, "The least that the measured times allow."},
    {"high_s", "To", UNIT_SECONDS, SHOW_ALWAYS, "The most that they allow."},
    {"efficiency", "Efficiency", UNIT_RATIO, SHOW_USUALLY, "Against the smallest run of this version."},
    {"core_hours", "Core hours", UNIT_NUMBER, SHOW_USUALLY, "Cores times that time."},
    BASIS_COLUMN,
    {0}};

static void add_prediction(struct sheet *part, const struct scaling_series *series, double cores)
{
    const struct scaling_point *smallest = series_smallest(series);
    struct fitted_range time = series_predict(series, cores);
    struct sheet_row *row = sheet_add_row(part);
    row_set(row, "cores", cores);
    row_set(row, "elapsed_s", time.value);
    if (time.low > 0)
        row_set(row, "low_s", time.low);
    else
        row_set_unknown(row, "low_s", "the runs are too small to bound that time from below");
    row_set(row, "high_s", time.high);
    row_set(row, "efficiency", smallest->untraced_s * smallest->cores / (time.value * cores));
    row_set(row, "core_hours", time.value * cores / SECONDS_PER_HOUR);
    row_set_basis(row, BASIS_MODELLED);
}

void scaling_parts_add_fit(struct sheet *sheet, const struct scaling_series *series, double predicted_cores)
{
    if (!series->has_fit)
        return;
    const struct fitted_range *fraction = &series->fit.serial_fraction;
    const char *objection = amdahl_objection(&series->fit);
    g_autofree char *title = g_strdup_printf("Amdahl's law for %s", series->name);
    struct sheet *part = sheet_add_part(sheet, title, objection ? NULL : prediction_columns);
    g_autofree char *finding =
        g_strdup_printf("The fitted serial fraction is %s (%s to %s).", READABLE(fraction->value, UNIT_RATIO),
                        READABLE(fraction->low, UNIT_RATIO), READABLE(fraction->high, UNIT_RATIO));
    if (objection) {
        sheet_add_lead(part, "%s %s, so nothing is predicted.", finding, objection);
        return;
    }
    sheet_add_lead(part, "%s No number of cores then gives more than %s the speed of one.", finding,
                   READABLE(1 / fraction->value, UNIT_FACTOR));
    add_prediction(part, series, 2 * series_largest(series)->cores);
    add_prediction(part, series, 4 * series_largest(series)->cores);
    if (predicted_cores > 0)
        add_prediction(part, series, predicted_cores);
    sheet_add_note(part,
                   "The range covers the noise of the times, not costs that appear only at a larger size.");
}

void scaling_parts_add_losses(struct sheet *sheet, const struct scaling *scaling,
                              const struct scaling_series *series)
{
    static const struct sheet_column columns[] = {
        {"cause", "Cause", UNIT_TEXT, SHOW_ALWAYS,
         "Work that takes longer or is repeated, code that one thread runs while the others idle, or "
         "waiting."},
        {"where", "Where", UNIT_FUNCTION, SHOW_ALWAYS, "The function, MPI call or OpenMP region."},
        {"lost_s", "Core time lost", UNIT_SECONDS, SHOW_ALWAYS, "How much more it costs in the larger run."},
        {"share", "Share", UNIT_RATIO, SHOW_ALWAYS, "That as a part of the larger run's core time."},
        {0}};
    const struct scaling_point *small = series_smallest(series), *large = series_largest(series);
    if (small->cores == large->cores)
        return;
    g_autoptr(GPtrArray) losses = scaling_losses(scaling, small, large);
    g_autofree char *title =
        g_strdup_printf("What %s loses from %.0f to %.0f cores", series->name, small->cores, large->cores);
    struct sheet *part = NULL;
    for (size_t i = 0; i < losses->len && i < LISTED_ROWS; i++) {
        const struct scaling_loss *loss = losses->pdata[i];
        double lost_s = loss->after_s - loss->before_s, share = lost_s / (large->cores * large->elapsed_s);
        if (share < NOTABLE_CORE_TIME_SHARE)
            break;
        part = part ? part : sheet_add_part(sheet, title, columns);
        struct sheet_row *row = sheet_add_row(part);
        row_set_text(row, "cause", loss->cause);
        row_set_text(row, "where", loss->where);
        row_set(row, "lost_s", lost_s);
        row_set(row, "share", share);
    }
}

void scaling_parts_add_limits(struct sheet *sheet, const struct scaling_point *point)
{
    static const struct sheet_column columns[] = {
        FUNCTION_COLUMN,
        {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS, "Its own CPU time in the thread that runs it most."},
        {"speedup_limit", "Speedup at most", UNIT_FACTOR, SHOW_ALWAYS,
         "Of the whole run, if it took no time."},
        {0}};
    const GPtrArray *functions = report_function_times(point->typical)->list;
    g_autofree char *title = g_strdup_printf("What a faster function could give %s on %s",
                                             point->series->name, cores_heading(point->cores));
    struct sheet *part = NULL;
    for (size_t i = 0; i < functions->len && (!part || part->rows->len < LISTED_ROWS); i++) {
        const struct function_time *function = functions->pdata[i];
        if (function->longest_s < NOTABLE_CORE_TIME_SHARE * point->elapsed_s)
            continue;
        part = part ? part : sheet_add_part(sheet, title, columns);
        struct sheet_row *row = sheet_add_row(part);
        row_set_text(row, "function", function->name);
        row_set(row, "time_s", function->longest_s);
        row_set(row, "speedup_limit", function_speedup_limit(point->typical, function));
    }
    if (part)
        sheet_sort(part, "time_s", true);
}
