#include "analysis/base/numbers.h"
#include "analysis/render/svg.h"
#include "analysis/sheet/words.h"

#define COLUMNS_WIDTH 1040.0
#define COLUMNS_LEFT 96.0
#define COLUMNS_RIGHT (COLUMNS_WIDTH - 24)
#define USUAL_HEIGHT 190.0
#define LOW_HEIGHT 76.0
#define MARKER_ROOM 24.0
#define COLUMNS_X_TICKS 12
#define COLUMNS_Y_TICKS 4
#define COLUMN_TIP_LETTERS 80

struct column_plot {
    struct drawing *drawing;
    const struct chart *chart;
    struct scale x, y;
    double top, foot;
};

static double x_pixel(const struct column_plot *plot, double value)
{
    return COLUMNS_LEFT + (COLUMNS_RIGHT - COLUMNS_LEFT) * scale_position(&plot->x, value);
}

static double y_pixel(const struct column_plot *plot, double value)
{
    return plot->foot - (plot->foot - plot->top) * scale_position(&plot->y, value);
}

static void draw_axes(const struct column_plot *plot)
{
    g_autoptr(GString) grid = g_string_new(NULL);
    for (size_t i = 0; i < plot->x.tick_count; i++) {
        double x = x_pixel(plot, plot->x.ticks[i]);
        g_string_append_printf(grid, "M%.1f %.0fv5", x, plot->foot);
        svg_text(plot->drawing, x, plot->foot + 18, "middle", scale_label(&plot->x, plot->x.ticks[i]).text);
    }
    for (size_t i = 0; i < plot->y.tick_count; i++) {
        double y = y_pixel(plot, plot->y.ticks[i]);
        g_string_append_printf(grid, "M%.0f %.1fH%.0f", COLUMNS_LEFT, y, COLUMNS_RIGHT);
        svg_text(plot->drawing, COLUMNS_LEFT - 8, y + 4, "end", scale_label(&plot->y, plot->y.ticks[i]).text);
    }
    markup(plot->drawing->shapes, "<path d='%s' stroke='currentColor' stroke-opacity='.2'/>", grid->str);
    g_autofree char *title = scale_title(&plot->chart->y);
    markup(plot->drawing->shapes,
           "<text transform='translate(12 %.0f) rotate(-90)' text-anchor='middle'>%s</text>",
           (plot->top + plot->foot) / 2, title);
}

/* One outline for all columns, since neighbouring boxes would show seams. False if it is empty. */
static bool draw_layer(const struct column_plot *plot, size_t layer)
{
    size_t count;
    const struct chart_point *points = chart_points(plot->chart, &count);
    g_autoptr(GString) outline = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        double low = column_height(plot->chart, i, layer), high = column_height(plot->chart, i, layer + 1);
        if (high > low)
            g_string_append_printf(outline, "M%.1f %.1fV%.1fH%.1fV%.1fz", x_pixel(plot, points[i].x),
                                   y_pixel(plot, low), y_pixel(plot, high), x_pixel(plot, points[i].z),
                                   y_pixel(plot, low));
    }
    if (outline->len)
        markup(plot->drawing->shapes, "<path d='%s' fill='%s'/>", outline->str, svg_colour(layer));
    return outline->len;
}

static void draw_tips(const struct column_plot *plot)
{
    const struct chart *chart = plot->chart;
    size_t count;
    const struct chart_point *points = chart_points(chart, &count);
    for (size_t i = 0; i < count; i++) {
        g_autoptr(GString) tip = g_string_new(NULL);
        g_autofree char *label = words_function(points[i].label, COLUMN_TIP_LETTERS);
        g_string_printf(tip, "%s to %s%s%s", READABLE(points[i].x, chart->x.unit),
                        READABLE(points[i].z, chart->x.unit), *label ? ": " : "", label);
        for (size_t layer = 0; layer < chart->series->len; layer++) {
            const char *name = ((const struct chart_series *)chart->series->pdata[layer])->name;
            double value = chart->series->len == 1
                               ? points[i].y
                               : column_height(chart, i, layer + 1) - column_height(chart, i, layer);
            if (value > 0 || chart->series->len == 1)
                g_string_append_printf(tip, "\n%s%s%s", name, *name ? " " : "",
                                       READABLE(value, chart->y.unit));
        }
        g_autofree char *clean = words_clean(tip->str, true);
        double left = x_pixel(plot, points[i].x);
        markup(plot->drawing->shapes,
               "<rect class='column' x='%.1f' y='%.0f' width='%.1f' height='%.0f' fill-opacity='0'>"
               "<title>%s</title></rect>",
               left, plot->top, x_pixel(plot, points[i].z) - left, plot->foot - plot->top, clean);
    }
}

static void draw_markers(const struct column_plot *plot)
{
    const struct chart_marker *all = (const struct chart_marker *)plot->chart->markers->data;
    for (size_t i = 0, count = plot->chart->markers->len; i < count; i++) {
        double x = x_pixel(plot, all[i].x), end = i + 1 < count ? x_pixel(plot, all[i + 1].x) : COLUMNS_WIDTH;
        markup(plot->drawing->shapes, "<path d='M%.1f 4V%.0f' stroke='currentColor' stroke-opacity='.6'/>", x,
               plot->foot);
        g_autofree char *label =
            words_function(all[i].label, (size_t)fmax((end - x - 8) / SVG_LETTER_WIDTH, 4));
        svg_text(plot->drawing, x + 5, plot->top - 8, "start", label);
    }
}

void svg_draw_columns(struct drawing *drawing, const struct chart *chart)
{
    struct column_plot plot = {
        .drawing = drawing, .chart = chart, .top = chart->markers->len ? MARKER_ROOM : 8};
    plot.foot = plot.top + (chart->is_low ? LOW_HEIGHT : USUAL_HEIGHT);
    if (!scales_fit_columns(chart, &plot.x, COLUMNS_X_TICKS, &plot.y, chart->is_low ? 3 : COLUMNS_Y_TICKS))
        return;
    drawing->width = COLUMNS_WIDTH;
    drawing->height = plot.foot + 24;
    g_string_append(drawing->attributes, " class='columns'");
    draw_axes(&plot);
    for (size_t layer = 0; layer < chart->series->len; layer++) {
        const char *name = ((const struct chart_series *)chart->series->pdata[layer])->name;
        if (draw_layer(&plot, layer) && *name)
            svg_legend(drawing, svg_colour(layer), false, name);
    }
    draw_markers(&plot);
    draw_tips(&plot);
}
