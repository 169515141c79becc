#include "analysis/sheet/chart.h"

#include <math.h>

static void clear_point(void *point)
{
    g_free(((struct chart_point *)point)->label);
}

static void clear_marker(void *marker)
{
    g_free(((struct chart_marker *)marker)->label);
}

static void destroy_series(void *data)
{
    struct chart_series *series = data;
    g_array_unref(series->points);
    g_free(series->name);
    g_free(series);
}

struct chart *chart_create(enum chart_kind kind, const char *title)
{
    struct chart *chart = g_new0(struct chart, 1);
    chart->kind = kind;
    chart->title = g_strdelimit(g_strdup(title ? title : ""), "\n", ' ');
    chart->x = chart->y = chart->z = (struct chart_axis){.title = "", .unit = UNIT_NUMBER};
    chart->series = g_ptr_array_new_with_free_func(destroy_series);
    chart->markers = g_array_new(FALSE, FALSE, sizeof(struct chart_marker));
    g_array_set_clear_func(chart->markers, clear_marker);
    return chart;
}

void chart_destroy(struct chart *chart)
{
    g_array_unref(chart->markers);
    g_ptr_array_unref(chart->series);
    g_free(chart->title);
    g_free(chart);
}

struct chart_series *chart_add_series(struct chart *chart, const char *name, enum series_style style)
{
    struct chart_series *series = g_new0(struct chart_series, 1);
    series->name = g_strdup(name ? name : "");
    series->style = style;
    series->points = g_array_new(FALSE, FALSE, sizeof(struct chart_point));
    g_array_set_clear_func(series->points, clear_point);
    g_ptr_array_add(chart->series, series);
    return series;
}

void chart_add_marker(struct chart *chart, double x, const char *label)
{
    struct chart_marker marker = {x, g_strdup(label ? label : "")};
    g_array_append_val(chart->markers, marker);
}

struct chart_point *series_add(struct chart_series *series, double x, double y, const char *label)
{
    struct chart_point point = {.x = x, .y = y, .z = NAN, .low = NAN, .high = NAN, .label = g_strdup(label)};
    g_array_append_val(series->points, point);
    return &g_array_index(series->points, struct chart_point, series->points->len - 1);
}

void chart_add_bar(struct chart *chart, const char *label, double value)
{
    struct chart_series *series =
        chart->series->len ? chart->series->pdata[0] : chart_add_series(chart, NULL, SERIES_LINE);
    series_add(series, series->points->len, value, label);
}
