/* The geometry that text and SVG charts share: axes with round ticks, and matrices cut down to size. */
#pragma once

#include "analysis/sheet/chart.h"

#define MAX_TICKS 32

struct scale {
    double low, high;
    bool is_log;
    enum figure_unit unit;
    size_t tick_count;
    double ticks[MAX_TICKS];
};

/* Fits the axes of a CHART_XY to its points, with at most about that many ticks on each. False if no point
 * can be drawn. */
bool scales_fit(const struct chart *chart, struct scale *x, size_t x_ticks, struct scale *y, size_t y_ticks);

/* The same for CHART_COLUMNS, whose x axis spans just the columns. */
bool scales_fit_columns(const struct chart *chart, struct scale *x, size_t x_ticks, struct scale *y,
                        size_t y_ticks);

/* How high the first `layers` series of such a chart reach in one column. */
double column_height(const struct chart *chart, size_t column, size_t layers);

bool scale_can_show(const struct scale *scale, double value);

/* 0 at the low end and 1 at the high end. */
double scale_position(const struct scale *scale, double value);

/* Without the zeros that only stand for precision: "10 %" for "10.0 %". */
struct readable scale_label(const struct scale *scale, double value);

/* With the unit, if the labels leave it out. Free it with g_free. */
char *scale_title(const struct chart_axis *axis);

/* The points of a chart's first series. */
const struct chart_point *chart_points(const struct chart *chart, size_t *count);

struct matrix {
    size_t side;    /* cells along each edge */
    size_t extent;  /* indices along each edge */
    size_t binning; /* indices in a cell along each edge */
    double largest;
    double cells[]; /* row by row */
};

/* Sums a CHART_MATRIX into at most `max_side` cells along each edge. NULL if it is empty; else g_free it. */
struct matrix *matrix_create(const struct chart *chart, size_t max_side);
