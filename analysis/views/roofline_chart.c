#include "analysis/views/roofline_chart.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/scaling/loop_pairs.h"

#define CHARTED_LOOPS 8
#define TRACKED_LOOPS 3
#define TRACKED_RUNS 6

/* Loops with less of the time would only clutter the chart. */
#define MIN_CHARTED_SHARE 0.02
/* How far the roofs run on beyond the points and the ridges. */
#define MARGIN 1.2
/* Of two roofs that are closer than this factor, only the higher is drawn. */
#define SAME_ROOF 1.05

struct intensity_span {
    double low, high;
};

static void widen(struct intensity_span *span, double x)
{
    *span = (struct intensity_span){fmin(span->low, x), fmax(span->high, x)};
}

/* Each point stands at its intensity for the level that limits it. */
static void add_point(struct chart_series *series, struct intensity_span *span, struct report *report,
                      const struct roofline_point *point, const struct platform *platform, const char *label)
{
    struct placed_point placed;
    roofline_place(&placed, report, point, platform);
    if (none_or_unknown(placed.limit->intensity) || none_or_unknown(point->gflops) ||
        placed.bound == BOUND_INTEGER)
        return;
    g_autofree char *text = g_strdup_printf("%s at %s", label, roof_name(placed.limit->roof));
    series_add(series, placed.limit->intensity, point->gflops, text);
    widen(span, placed.limit->intensity);
}

/* The program, then its hot loops. */
static GPtrArray *hot_points(struct report *report)
{
    const GPtrArray *points = roofline_points(report);
    GPtrArray *hot = g_ptr_array_new();
    for (guint i = 0; i < points->len && hot->len <= CHARTED_LOOPS; i++) {
        const struct roofline_point *point = points->pdata[i], *program = points->pdata[0];
        if (i == 0 || (point->scope == SCOPE_LOOP && point->work.flops > 0 &&
                       point->work.time_s >= MIN_CHARTED_SHARE * program->work.time_s))
            g_ptr_array_add(hot, points->pdata[i]);
    }
    return hot;
}

/* The same loop in another build. The hottest loop of a program is followed even where a version has moved it
 * to another function. */
static const struct roofline_point *counterpart(struct report *other, struct report *report,
                                                const struct program_loop *loop, bool is_hottest)
{
    g_autoptr(GPtrArray) hot = hot_points(other);
    g_autoptr(GArray) pairs = loop_pairs_find(other, report);
    FOR_EACH_ELEMENT (pairs, const struct loop_pair, pair)
        for (guint j = 1; pair->after == loop && j < hot->len; j++)
            if (((const struct roofline_point *)hot->pdata[j])->loop == pair->before)
                return hot->pdata[j];
    return is_hottest && hot->len > 1 ? hot->pdata[1] : NULL;
}

/* From the oldest run to the chosen one, whose point is already in the chart. */
static void add_path(struct chart *chart, struct intensity_span *span, const GPtrArray *reports,
                     const struct roofline_point *point, bool is_hottest, const struct platform *platform)
{
    struct chart_series *marks = chart->series->pdata[0], *line = NULL;
    g_autofree char *name = g_strdup_printf("%s from run to run", point->loop->id);
    for (guint run = MAX(reports->len, TRACKED_RUNS) - TRACKED_RUNS + 1; run < reports->len; run++) {
        struct report *other = reports->pdata[run];
        const struct roofline_point *then = counterpart(other, reports->pdata[0], point->loop, is_hottest);
        if (!then)
            continue;
        g_autofree char *label = g_strdup_printf("%s in %s", point->loop->id, run_label(other->run));
        line = line ? line : chart_add_series(chart, name, SERIES_LINE);
        add_point(line, span, other, then, platform, label);
        add_point(marks, span, other, then, platform, label);
    }
    if (line)
        add_point(line, span, reports->pdata[0], point, platform, point->loop->id);
}

static void add_roof(struct chart *chart, const char *name, double x0, double y0, double x1, double y1)
{
    if (at_least_or_unknown(x0, x1) || none_or_unknown(y0) || none_or_unknown(y1))
        return;
    struct chart_series *series = chart_add_series(chart, name, SERIES_ROOF);
    series_add(series, x0, y0, NULL);
    series_add(series, x1, y1, NULL);
}

static double slowest_gflops(const struct chart *chart)
{
    const struct chart_series *marks = chart->series->pdata[0];
    double least = NAN;
    FOR_EACH_ELEMENT (marks->points, const struct chart_point, mark)
        least = fmin(least, mark->y);
    return least;
}

static void add_roofs(struct chart *chart, struct intensity_span span, struct report *report,
                      const struct platform *platform, const struct roofline_point *program, enum roof scalar)
{
    double rates[ROOF_L1_SIZE], peak = NAN, widest = NAN;
    for (enum roof roof = 0; roof < ROOF_L1_SIZE; roof++) {
        rates[roof] = roofline_rate(report, platform, roof, program->cores);
        if (roof >= scalar && roof <= scalar + ROOF_DP_FMA)
            peak = fmax(peak, rates[roof]);
        if (roof >= ROOF_L1) {
            widest = fmax(widest, rates[roof]);
            widen(&span, peak / rates[roof]);
        }
    }
    /* The axis runs between powers of ten, and the roofs fill it. */
    span = (struct intensity_span){pow(10, floor(log10(span.low / MARGIN))),
                                   pow(10, ceil(log10(span.high * MARGIN)))};
    double least_gflops = fmin(slowest_gflops(chart), fmin(rates[scalar], peak));
    least_gflops = pow(10, floor(log10(least_gflops / MARGIN)));
    for (enum roof roof = ROOF_L1; roof < ROOF_L1_SIZE; roof++) {
        double ridge = fmin(peak / rates[roof], span.high);
        double from = fmax(span.low, least_gflops / rates[roof]);
        add_roof(chart, roof_name(roof), from, from * rates[roof], ridge, ridge * rates[roof]);
    }
    for (enum roof roof = scalar; roof <= scalar + ROOF_DP_FMA; roof++)
        if (roof == scalar + ROOF_DP_FMA || at_most_or_unknown(rates[roof] * SAME_ROOF, rates[roof + 1]))
            add_roof(chart, roof_name(roof), fmax(rates[roof] / widest, span.low), rates[roof], span.high,
                     rates[roof]);
}

void roofline_chart_add(struct sheet *sheet, const GPtrArray *reports, const struct platform *platform)
{
    struct report *report = reports->pdata[0];
    g_autoptr(GPtrArray) hot = hot_points(report);
    const struct roofline_point *program = hot->len ? hot->pdata[0] : NULL;
    if (!program || none_or_unknown(program->gflops))
        return;
    g_autofree char *title = g_strdup_printf("%s, %.0f thread%s", platform ? platform->name : "Without roofs",
                                             program->threads, program->threads == 1 ? "" : "s");
    struct chart *chart = sheet_add_chart(sheet, CHART_XY, title);
    chart->x = (struct chart_axis){"FLOPs per byte", UNIT_NUMBER, true};
    chart->y = (struct chart_axis){"Speed", UNIT_GFLOPS, true};
    struct intensity_span span = {NAN, NAN};
    struct chart_series *series = chart_add_series(chart, "Measured", SERIES_POINTS);
    for (guint i = 1; i <= hot->len; i++) {
        const struct roofline_point *point = hot->pdata[i % hot->len];
        add_point(series, &span, report, point, platform, point->loop ? point->loop->id : "program");
    }
    for (guint i = 1; i < hot->len && i <= TRACKED_LOOPS; i++)
        add_path(chart, &span, reports, hot->pdata[i], i == 1, platform);
    add_roofs(chart, span, report, platform, program,
              work_is_single(&program->work) ? ROOF_SP_SCALAR : ROOF_DP_SCALAR);
}
