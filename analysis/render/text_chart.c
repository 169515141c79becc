#include "analysis/base/numbers.h"
#include "analysis/render/scale.h"
#include "analysis/render/text.h"
#include "analysis/sheet/words.h"

#include <string.h>

#define PLOT_ROWS 16
#define TEXT_Y_TICKS 5
#define BAR_COLUMNS 40
#define LABEL_COLUMNS 40
#define TEXT_MAX_BARS 24
#define TEXT_MATRIX_SIDE 32

struct text_plot {
    struct scale x, y;
    char cells[PLOT_ROWS][TEXT_PLOT_COLUMNS + 1]; /* the lowest row first */
    GPtrArray *legend;
};

/* False if the point cannot be drawn. */
static bool locate(const struct text_plot *plot, const struct chart_point *point, double *column, double *row)
{
    if (!scale_can_show(&plot->x, point->x) || !scale_can_show(&plot->y, point->y))
        return false;
    *column = scale_position(&plot->x, point->x) * (TEXT_PLOT_COLUMNS - 1);
    *row = scale_position(&plot->y, point->y) * (PLOT_ROWS - 1);
    return true;
}

static char *cell_at(struct text_plot *plot, double column, double row)
{
    long x = lround(column), y = lround(row);
    return x >= 0 && x < TEXT_PLOT_COLUMNS && y >= 0 && y < PLOT_ROWS ? &plot->cells[y][x] : NULL;
}

static void put(struct text_plot *plot, double column, double row, char mark)
{
    char *cell = cell_at(plot, column, row);
    if (cell)
        *cell = mark;
}

static void draw_line(struct text_plot *plot, const struct chart_series *series, char stroke, char mark)
{
    double last_column = NAN, last_row = NAN, column, row;
    FOR_EACH_ELEMENT (series->points, const struct chart_point, point) {
        if (!locate(plot, point, &column, &row)) {
            last_column = NAN;
            continue;
        }
        if (!isnan(last_column)) {
            int steps = (int)ceil(MAX(fabs(column - last_column), fabs(row - last_row)));
            for (int step = 1; step < steps; step++)
                put(plot, last_column + (column - last_column) * step / steps,
                    last_row + (row - last_row) * step / steps, stroke);
            put(plot, last_column, last_row, mark);
        }
        put(plot, column, row, mark);
        last_column = column;
        last_row = row;
    }
}

static void add_to_legend(struct text_plot *plot, char mark, const char *name)
{
    if (name && *name) {
        g_autofree char *words = words_function(name, LABEL_COLUMNS);
        g_ptr_array_add(plot->legend, g_strdup_printf("%c %s", mark, words));
    }
}

/* Each labelled point is a letter, which the legend explains. `letters` are those still free. */
static void draw_points(struct text_plot *plot, const struct chart_series *series, const char **letters)
{
    bool has_plain_marks = false;
    double column, row;
    FOR_EACH_ELEMENT (series->points, const struct chart_point, point) {
        char *cell = locate(plot, point, &column, &row) ? cell_at(plot, column, row) : NULL;
        if (!cell)
            continue;
        if (point->label && (**letters || g_ascii_isupper(*cell))) {
            if (!g_ascii_isupper(*cell))
                *cell = *(*letters)++;
            add_to_legend(plot, *cell, point->label);
        } else if (!g_ascii_isupper(*cell)) {
            *cell = '@';
            has_plain_marks = true;
        }
    }
    if (has_plain_marks)
        add_to_legend(plot, '@', series->name);
}

static void draw_series(struct text_plot *plot, const struct chart *chart)
{
    static const char solid[] = "*o+x#%", quiet[] = ".-=~'\"^_";
    size_t solids = 0, quiets = 0;
    g_autofree char *marks = g_malloc0(chart->series->len + 1);
    for (size_t i = 0; i < chart->series->len; i++) {
        const struct chart_series *series = chart->series->pdata[i];
        if (series->style == SERIES_POINTS)
            continue;
        bool is_quiet = series->style == SERIES_DASHED || series->style == SERIES_ROOF;
        marks[i] = (char)(is_quiet ? quiet[quiets++ % strlen(quiet)] : solid[solids++ % strlen(solid)]);
        add_to_legend(plot, marks[i], series->name);
    }
    /* The first series ends up on top, and single points on top of all. */
    for (size_t i = chart->series->len; i-- > 0;) {
        const struct chart_series *series = chart->series->pdata[i];
        if (marks[i])
            draw_line(plot, series, (char)(series->style == SERIES_MARKED_LINE ? '`' : marks[i]), marks[i]);
    }
    const char *letters = "ABCDEFGHIJKL";
    for (size_t i = 0; i < chart->series->len; i++)
        if (!marks[i])
            draw_points(plot, chart->series->pdata[i], &letters);
}

/* Centres `label` under a column of the plot, unless it would touch the one before. */
static void append_centred(GString *line, const struct scale *x, double value, const char *label)
{
    long centre = TEXT_AXIS_COLUMNS + 2 + lround(scale_position(x, value) * (TEXT_PLOT_COLUMNS - 1));
    long start = centre - (long)words_width(label) / 2, used = (long)words_width(line->str);
    start = MIN(start, TEXT_AXIS_COLUMNS + TEXT_PLOT_COLUMNS + 5 - (long)words_width(label));
    if (start > used)
        g_string_append_printf(line, "%*s%s", (int)(start - used), "", label);
}

static void draw_markers(struct text_output *text, struct text_plot *plot, const struct chart *chart)
{
    g_autoptr(GString) line = g_string_new(NULL);
    FOR_EACH_ELEMENT (chart->markers, const struct chart_marker, marker) {
        if (below_or_unknown(marker->x, plot->x.low) || marker->x > plot->x.high)
            continue;
        for (int row = 0; row < PLOT_ROWS; row++)
            put(plot, scale_position(&plot->x, marker->x) * (TEXT_PLOT_COLUMNS - 1), row, ':');
        g_autofree char *label = words_function(marker->label, LABEL_COLUMNS);
        append_centred(line, &plot->x, marker->x, label);
    }
    if (line->len)
        text_line(text, INK_QUIET, line->str);
}

void text_x_axis(struct text_output *text, const struct scale *x)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%*s%*s", TEXT_AXIS_COLUMNS + 2, "+", TEXT_PLOT_COLUMNS, "");
    memset(line->str + TEXT_AXIS_COLUMNS + 2, '-', TEXT_PLOT_COLUMNS);
    g_autoptr(GString) labels = g_string_new(NULL);
    for (size_t i = 0; i < x->tick_count; i++) {
        double tick = x->ticks[i];
        line->str[TEXT_AXIS_COLUMNS + 2 + lround(scale_position(x, tick) * (TEXT_PLOT_COLUMNS - 1))] = '+';
        append_centred(labels, x, tick, scale_label(x, tick).text);
    }
    text_line(text, INK_PLAIN, line->str);
    text_line(text, INK_PLAIN, labels->str);
}

static void print_plot(struct text_output *text, const struct text_plot *plot, const struct chart *chart)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (int row = PLOT_ROWS - 1; row >= 0; row--) {
        struct readable label = {""};
        for (size_t i = 0; i < plot->y.tick_count; i++)
            if (lround(scale_position(&plot->y, plot->y.ticks[i]) * (PLOT_ROWS - 1)) == row)
                label = scale_label(&plot->y, plot->y.ticks[i]);
        g_string_printf(line, "%*s %c%s", TEXT_AXIS_COLUMNS, label.text, *label.text ? '+' : '|',
                        plot->cells[row]);
        text_line(text, INK_PLAIN, line->str);
    }
    text_x_axis(text, &plot->x);
    g_string_truncate(line, 0);
    text_pad(line, chart->x.title ? chart->x.title : "", TEXT_AXIS_COLUMNS + 2 + TEXT_PLOT_COLUMNS, true);
    text_line(text, INK_QUIET, line->str);
}

static void print_legend(struct text_output *text, const GPtrArray *legend)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < legend->len; i++) {
        if (!line->len)
            text_pad(line, "", TEXT_AXIS_COLUMNS + 2, false);
        g_string_append_printf(line, "%s   ", (const char *)legend->pdata[i]);
        if (i + 1 == legend->len ||
            text->indent + words_width(line->str) + words_width(legend->pdata[i + 1]) > TEXT_COLUMNS) {
            text_line(text, INK_PLAIN, line->str);
            g_string_truncate(line, 0);
        }
    }
}

static void xy_chart(struct text_output *text, const struct chart *chart)
{
    g_autoptr(GPtrArray) legend = g_ptr_array_new_with_free_func(g_free);
    struct text_plot plot = {.legend = legend};
    if (!scales_fit(chart, &plot.x, TEXT_X_TICKS, &plot.y, TEXT_Y_TICKS)) {
        text_line(text, INK_QUIET, "(no point to draw)");
        return;
    }
    for (int row = 0; row < PLOT_ROWS; row++)
        memset(plot.cells[row], ' ', TEXT_PLOT_COLUMNS);
    g_autofree char *y_title = scale_title(&chart->y);
    if (*y_title)
        text_paragraph(text, INK_QUIET, "", y_title);
    draw_markers(text, &plot, chart);
    draw_series(&plot, chart);
    print_plot(text, &plot, chart);
    print_legend(text, legend);
}

static void bar_chart(struct text_output *text, const struct chart *chart)
{
    size_t count, label_width = 0, value_width = TEXT_AXIS_COLUMNS;
    const struct chart_point *bars = chart_points(chart, &count);
    double total = 0, largest = 0;
    for (size_t i = 0; i < count; i++) {
        g_autofree char *label = words_function(bars[i].label, LABEL_COLUMNS - 4);
        label_width = MAX(label_width, words_width(label));
        value_width = MAX(value_width, 1 + words_width(READABLE(bars[i].y, chart->y.unit)));
        total += bars[i].y > 0 ? bars[i].y : 0;
        largest = fmax(largest, bars[i].y);
    }
    bool is_split = chart->kind == CHART_SPLIT;
    double bar_width = BAR_COLUMNS + TEXT_AXIS_COLUMNS - (double)value_width;
    for (size_t i = 0; i < MIN(count, TEXT_MAX_BARS); i++) {
        g_autoptr(GString) line = g_string_new(NULL);
        g_autofree char *label = words_function(bars[i].label, LABEL_COLUMNS - 4);
        double share = bars[i].y / (is_split ? total : largest);
        text_pad(line, label, label_width, false);
        text_pad(line, READABLE(bars[i].y, chart->y.unit), value_width, true);
        if (is_split && chart->y.unit != UNIT_RATIO)
            text_pad(line, READABLE(share, UNIT_RATIO), TEXT_AXIS_COLUMNS - 2, true);
        g_autofree char *bar = g_strnfill(share > 0 && share <= 1 ? lround(share * bar_width) : 0, '#');
        g_string_append_printf(line, "  %s", bar);
        text_line(text, INK_PLAIN, line->str);
    }
    if (count > TEXT_MAX_BARS)
        text_line(text, INK_QUIET, "...");
}

static void matrix_chart(struct text_output *text, const struct chart *chart)
{
    static const char shades[] = ":-=+*#%@";
    g_autofree struct matrix *matrix = matrix_create(chart, TEXT_MATRIX_SIDE);
    if (!matrix)
        return;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "%*s  %s: 0 to %zu", TEXT_AXIS_COLUMNS, chart->y.title, chart->x.title,
                    matrix->extent - 1);
    text_line(text, INK_QUIET, line->str);
    for (size_t row = 0; row < matrix->side; row++) {
        g_string_printf(line, "%*zu |", TEXT_AXIS_COLUMNS, row * matrix->binning);
        for (size_t column = 0; column < matrix->side; column++) {
            double share = matrix->cells[row * matrix->side + column] / matrix->largest;
            int shade =
                share > 0 && share <= 1 ? shades[(size_t)ceil(share * (double)strlen(shades)) - 1] : '.';
            g_string_append_printf(line, "%c%c", shade, shade == '.' ? ' ' : shade);
        }
        text_line(text, INK_PLAIN, line->str);
    }
    g_string_printf(line, "%*s. none   %s from little to %s", TEXT_AXIS_COLUMNS + 2, "", shades,
                    READABLE(matrix->largest, chart->z.unit));
    if (matrix->binning > 1)
        g_string_append_printf(line, "; a cell sums %zu by %zu", matrix->binning, matrix->binning);
    text_line(text, INK_QUIET, line->str);
}

void text_chart(struct text_output *text, const struct chart *chart, bool has_title)
{
    if (chart->skips_text || chart->kind == CHART_FLAME)
        return;
    if (has_title)
        text_paragraph(text, INK_STRONG, "", chart->title);
    if (chart->kind == CHART_XY)
        xy_chart(text, chart);
    else if (chart->kind == CHART_COLUMNS)
        text_columns(text, chart);
    else if (chart->kind == CHART_MATRIX)
        matrix_chart(text, chart);
    else
        bar_chart(text, chart);
}
