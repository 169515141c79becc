#include "analysis/render/scale.h"
#include "analysis/render/text.h"
#include "analysis/sheet/words.h"

#include <string.h>

#define USUAL_LINES 10
#define LOW_LINES 4

/* A series is drawn with its initial. */
static char mark_of(const struct chart *chart, size_t layer)
{
    const char *name = ((const struct chart_series *)chart->series->pdata[layer])->name;
    return layer && g_ascii_isalpha(*name) ? *name : '#';
}

/* The mark at a height, as the mean over the columns between two places on the x axis; a blank above all. */
static char mark_at(const struct chart *chart, double from, double to, double height)
{
    size_t count;
    const struct chart_point *points = chart_points(chart, &count);
    for (size_t layer = 0; layer < chart->series->len; layer++) {
        double sum = 0, known = 0;
        for (size_t i = 0; i < count; i++) {
            double overlap = isnan(points[i].y) ? 0 : fmin(points[i].z, to) - fmax(points[i].x, from);
            sum += overlap > 0 ? overlap * column_height(chart, i, layer + 1) : 0;
            known += fmax(overlap, 0);
        }
        if (sum > height * known)
            return mark_of(chart, layer);
    }
    return ' ';
}

static void print_markers(struct text_output *text, const struct chart *chart, const struct scale *x)
{
    const struct chart_marker *all = (const struct chart_marker *)chart->markers->data;
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0, count = chart->markers->len; i < count; i++) {
        long start = lround(scale_position(x, all[i].x) * TEXT_PLOT_COLUMNS);
        long end =
            i + 1 < count ? lround(scale_position(x, all[i + 1].x) * TEXT_PLOT_COLUMNS) : TEXT_PLOT_COLUMNS;
        long blanks = TEXT_AXIS_COLUMNS + 2 + start - (long)words_width(line->str);
        g_autofree char *label = words_function(end - start > 4 ? all[i].label : "", MAX(end - start - 1, 4));
        if (blanks >= 0)
            g_string_append_printf(line, "%*s|%s", (int)blanks, "", label);
    }
    if (line->len)
        text_line(text, INK_QUIET, line->str);
}

static void print_legend(struct text_output *text, const struct chart *chart)
{
    size_t count;
    chart_points(chart, &count);
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t layer = 0; layer < chart->series->len; layer++) {
        const char *name = ((const struct chart_series *)chart->series->pdata[layer])->name;
        bool is_there = false;
        for (size_t i = 0; i < count; i++)
            is_there |= column_height(chart, i, layer + 1) > column_height(chart, i, layer);
        if (is_there && *name)
            g_string_append_printf(line, "%*s%c %s", line->len ? 3 : TEXT_AXIS_COLUMNS + 2, "",
                                   mark_of(chart, layer), name);
    }
    if (line->len)
        text_line(text, INK_PLAIN, line->str);
}

void text_columns(struct text_output *text, const struct chart *chart)
{
    struct scale x, y;
    int lines = chart->is_low ? LOW_LINES : USUAL_LINES;
    if (!scales_fit_columns(chart, &x, TEXT_X_TICKS, &y, LOW_LINES))
        return;
    print_markers(text, chart, &x);
    g_autoptr(GString) line = g_string_new(NULL);
    g_autofree char *title = scale_title(&chart->y);
    double step = (x.high - x.low) / TEXT_PLOT_COLUMNS;
    for (int row = lines; row > 0; row--) {
        g_string_truncate(line, 0);
        text_pad(line,
                 row == lines       ? scale_label(&y, y.high).text
                 : row == lines - 1 ? title
                                    : "",
                 TEXT_AXIS_COLUMNS, true);
        g_string_append(line, row == lines ? " +" : " |");
        for (int column = 0; column < TEXT_PLOT_COLUMNS; column++)
            g_string_append_c(line, mark_at(chart, x.low + column * step, x.low + (column + 1) * step,
                                            y.high * (row - 0.5) / lines));
        text_line(text, INK_PLAIN, line->str);
    }
    text_x_axis(text, &x);
    print_legend(text, chart);
}
