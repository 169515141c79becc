#include "analysis/base/numbers.h"
#include "analysis/render/svg.h"
#include "analysis/sheet/words.h"

#define LEFT 68.0
#define RIGHT (SVG_WIDTH - 28)
#define TOP 24.0
#define USUAL_FOOT 290.0
#define LOW_FOOT 130.0
#define SVG_X_TICKS 9
#define SVG_Y_TICKS 6
#define LABEL_LETTERS 28
#define SVG_TIP_LETTERS 120
#define LABEL_HEIGHT 13.0
#define ROOF_COLOUR "#7c8798"

struct box {
    double left, right, y;
};

struct svg_plot {
    struct drawing *drawing;
    const struct chart *chart;
    struct scale x, y;
    double foot;    /* where the x axis lies */
    GArray *labels; /* struct box: the room that labels have taken */
};

static double x_pixel(const struct svg_plot *plot, double value)
{
    return LEFT + (RIGHT - LEFT) * scale_position(&plot->x, value);
}

static double y_pixel(const struct svg_plot *plot, double value)
{
    return plot->foot - (plot->foot - TOP) * scale_position(&plot->y, value);
}

static const struct chart_point *point_at(const struct chart_series *series, size_t index)
{
    return &g_array_index(series->points, struct chart_point, index);
}

static bool is_drawn(const struct svg_plot *plot, const struct chart_point *point)
{
    return scale_can_show(&plot->x, point->x) && scale_can_show(&plot->y, point->y) &&
           x_pixel(plot, point->x) > LEFT - 1 && y_pixel(plot, point->y) < plot->foot + 1;
}

static void draw_axes(const struct svg_plot *plot)
{
    struct drawing *drawing = plot->drawing;
    g_autoptr(GString) grid = g_string_new(NULL);
    for (size_t i = 0; i < plot->x.tick_count; i++) {
        double x = x_pixel(plot, plot->x.ticks[i]);
        g_string_append_printf(grid, "M%.1f %.0fV%.0f", x, TOP, plot->foot);
        svg_text(drawing, x, plot->foot + 18, "middle", scale_label(&plot->x, plot->x.ticks[i]).text);
    }
    for (size_t i = 0; i < plot->y.tick_count; i++) {
        double y = y_pixel(plot, plot->y.ticks[i]);
        g_string_append_printf(grid, "M%.0f %.1fH%.0f", LEFT, y, RIGHT);
        svg_text(drawing, LEFT - 8, y + 4, "end", scale_label(&plot->y, plot->y.ticks[i]).text);
    }
    markup(drawing->shapes,
           "<path d='%s' stroke='currentColor' stroke-opacity='.1'/>"
           "<path d='M%.0f %.0fV%.0fH%.0f' fill='none' stroke='currentColor' stroke-opacity='.5'/>",
           grid->str, LEFT, TOP, plot->foot, RIGHT);
    svg_text(drawing, (LEFT + RIGHT) / 2, plot->foot + 38, "middle", plot->chart->x.title);
    g_autofree char *y_title = scale_title(&plot->chart->y);
    markup(drawing->shapes, "<text transform='translate(12 %.0f) rotate(-90)' text-anchor='middle'>%s</text>",
           (TOP + plot->foot) / 2, y_title);
    drawing->height = plot->foot + 46;
}

/* Writes a label unless it would leave the drawing or cover another. */
static bool try_label(struct svg_plot *plot, double left, double y, const char *words)
{
    struct box box = {left, left + SVG_LETTER_WIDTH * (double)words_width(words), y};
    if (box.left < LEFT - 20 || box.right > SVG_WIDTH || y > plot->foot - 2)
        return false;
    FOR_EACH_ELEMENT (plot->labels, const struct box, other)
        if (box.left < other->right && other->left < box.right && fabs(y - other->y) < LABEL_HEIGHT)
            return false;
    g_array_append_val(plot->labels, box);
    svg_text(plot->drawing, left, y, "start", words);
    return true;
}

/* To the right of the spot, or else on another side. The point's tip has the name in any case. */
static bool place_label(struct svg_plot *plot, double x, double y, const char *name)
{
    g_autofree char *words = words_function(name, LABEL_LETTERS);
    double width = SVG_LETTER_WIDTH * (double)words_width(words);
    return try_label(plot, x + 8, y + 4, words) || try_label(plot, x - 8 - width, y + 4, words) ||
           try_label(plot, x - width / 2, y + 19, words) || try_label(plot, x - width / 2, y - 10, words);
}

static void draw_markers(struct svg_plot *plot)
{
    FOR_EACH_ELEMENT (plot->chart->markers, const struct chart_marker, marker) {
        if (below_or_unknown(marker->x, plot->x.low) || marker->x > plot->x.high)
            continue;
        double x = x_pixel(plot, marker->x);
        g_autofree char *label = words_function(marker->label, LABEL_LETTERS);
        markup(plot->drawing->shapes,
               "<path d='M%.1f %.0fV%.0f' stroke='currentColor' stroke-opacity='.5' stroke-dasharray='2 3'/>",
               x, TOP, plot->foot);
        try_label(plot, x - SVG_LETTER_WIDTH * (double)words_width(label) / 2, TOP - 7, label);
    }
}

/* The band between each point's low and high. A low that the axis cannot show reaches its foot. */
static void draw_range(const struct svg_plot *plot, const struct chart_series *series, const char *colour)
{
    g_autoptr(GString) outline = g_string_new(NULL);
    for (size_t i = series->points->len; i-- > 0;) {
        const struct chart_point *point = point_at(series, i);
        if (!scale_can_show(&plot->x, point->x) || isnan(point->low) ||
            !scale_can_show(&plot->y, point->high))
            continue;
        double x = x_pixel(plot, point->x), high = fmin(y_pixel(plot, point->high), plot->foot);
        double low =
            scale_can_show(&plot->y, point->low) ? fmin(y_pixel(plot, point->low), plot->foot) : plot->foot;
        g_autofree char *upper = g_strdup_printf("%.1f,%.1f ", x, high);
        g_string_prepend(outline, upper);
        g_string_append_printf(outline, "%.1f,%.1f ", x, low);
    }
    if (outline->len)
        markup(plot->drawing->shapes, "<polygon points='%s' fill='%s' fill-opacity='.14'/>", outline->str,
               colour);
}

static void draw_line(const struct svg_plot *plot, const struct chart_series *series, const char *colour)
{
    g_autoptr(GString) path = g_string_new(NULL);
    bool is_joined = false;
    FOR_EACH_ELEMENT (series->points, const struct chart_point, point) {
        if (is_drawn(plot, point))
            g_string_append_printf(path, "%c%.1f %.1f", is_joined ? 'L' : 'M', x_pixel(plot, point->x),
                                   y_pixel(plot, point->y));
        is_joined = is_drawn(plot, point);
    }
    markup(plot->drawing->shapes,
           "<path d='%s' fill='none' stroke='%s' stroke-width='%s' stroke-linejoin='round' "
           "stroke-dasharray='%s'/>",
           path->str, colour, series->style == SERIES_ROOF ? "1.5" : "2",
           series->style == SERIES_DASHED ? "5 3" : "none");
}

static void draw_marks(struct svg_plot *plot, const struct chart_series *series, const char *colour)
{
    bool is_visible = series->style == SERIES_POINTS || series->style == SERIES_MARKED_LINE;
    g_autofree char *name = words_function(series->name, SVG_TIP_LETTERS);
    markup(plot->drawing->shapes, "<g fill='%s' fill-opacity='%s'>", colour, is_visible ? ".9" : "0");
    FOR_EACH_ELEMENT (series->points, const struct chart_point, point) {
        g_autofree char *label = words_function(point->label, SVG_TIP_LETTERS);
        if (is_drawn(plot, point))
            markup(plot->drawing->shapes,
                   "<circle cx='%.1f' cy='%.1f' r='%d'><title>%s: %s at %s</title></circle>",
                   x_pixel(plot, point->x), y_pixel(plot, point->y),
                   series->style == SERIES_MARKED_LINE ? 4 : 5, *label ? label : name,
                   READABLE(point->y, plot->y.unit), READABLE(point->x, plot->x.unit));
    }
    g_string_append(plot->drawing->shapes, "</g>");
    FOR_EACH_ELEMENT (series->points, const struct chart_point, point)
        if (is_visible && point->label && is_drawn(plot, point))
            place_label(plot, x_pixel(plot, point->x), y_pixel(plot, point->y), point->label);
}

/* A sloping roof carries its name along its first stretch, and a level one at its right end. */
static void name_roof(struct svg_plot *plot, const struct chart_series *series)
{
    if (series->points->len < 2 || !is_drawn(plot, point_at(series, 0)) ||
        !is_drawn(plot, point_at(series, 1)))
        return;
    g_autofree char *name = words_function(series->name, 2 * LABEL_LETTERS);
    double x = x_pixel(plot, point_at(series, 0)->x), y = y_pixel(plot, point_at(series, 0)->y);
    double run = x_pixel(plot, point_at(series, 1)->x) - x, rise = y_pixel(plot, point_at(series, 1)->y) - y;
    if (fabs(rise) >= 1)
        markup(
            plot->drawing->shapes,
            "<text transform='translate(%.1f %.1f) rotate(%.1f)' x='14' y='-5' fill-opacity='.75'>%s</text>",
            x, y, atan2(rise, run) * 180 / G_PI, name);
    else
        for (int step = 1; step <= 3; step++)
            if (try_label(plot, x + run - step * SVG_LETTER_WIDTH * (double)words_width(name), y - 4, name))
                return;
}

void svg_draw_xy(struct drawing *drawing, const struct chart *chart)
{
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(struct box));
    struct svg_plot plot = {
        .drawing = drawing, .chart = chart, .foot = chart->is_low ? LOW_FOOT : USUAL_FOOT, .labels = labels};
    if (!scales_fit(chart, &plot.x, SVG_X_TICKS, &plot.y, chart->is_low ? SVG_Y_TICKS / 2 : SVG_Y_TICKS))
        return;
    /* Lets the page's script put a cursor on an axis of sizes. */
    if (plot.x.is_log && plot.x.unit == UNIT_BYTES)
        markup(drawing->attributes, " data-sizes='%.0f %.0f' data-frame='%.0f %.0f %.0f %.0f'", plot.x.low,
               plot.x.high, LEFT, RIGHT, TOP, plot.foot);
    draw_axes(&plot);
    draw_markers(&plot);
    for (size_t i = 0, colours = 0; i < chart->series->len; i++) {
        const struct chart_series *series = chart->series->pdata[i];
        const char *colour = series->style == SERIES_ROOF ? ROOF_COLOUR : svg_colour(colours++);
        if (series->style != SERIES_POINTS) {
            draw_range(&plot, series, colour);
            draw_line(&plot, series, colour);
        }
        draw_marks(&plot, series, colour);
        if (series->style == SERIES_ROOF)
            name_roof(&plot, series);
        else if (*series->name && series->points->len)
            svg_legend(drawing, colour, series->style == SERIES_DASHED, series->name);
    }
}
