/* A chart, described without a format. Text draws it in characters and HTML as SVG. All text is copied. */
#pragma once

#include "analysis/base/units.h"

#include <glib.h>
#include <stdbool.h>

enum chart_kind {
    CHART_XY,     /* series of points, on the axes x and y */
    CHART_BARS,   /* one series, one bar for each point: its label, and its y in the unit of axis y */
    CHART_SPLIT,  /* the same, stacked into one bar: the parts of a whole */
    CHART_MATRIX, /* one series: x is the column, y the row, and z the value; cells left out are zero */
    /* One series in depth-first order: label, x the depth from 0, y the total, z an enum flame_owner.
     * Children are part of their parent's total. Text leaves it out. */
    CHART_FLAME,
    /* Columns side by side, from x to z, in rising order. Each series has a point in each, and its y is
     * stacked on those of the series before. A marker names the stretch up to the next one. */
    CHART_COLUMNS
};

enum flame_owner {
    FLAME_PROGRAM,
    FLAME_LIBRARY,
    FLAME_RUNTIME /* MPI or OpenMP */
};

enum series_style {
    SERIES_LINE,
    SERIES_MARKED_LINE, /* a line with a mark at each point */
    SERIES_DASHED,      /* an ideal, a model or a bound */
    SERIES_POINTS,      /* marks with their labels */
    SERIES_ROOF         /* a limit: a quiet line that carries its name */
};

struct chart_axis {
    const char *title; /* static */
    enum figure_unit unit;
    bool is_log; /* points at or below zero are then left out */
};

struct chart_point {
    double x, y, z;
    double low, high; /* the range of y; NAN without one */
    char *label;
};

struct chart_series {
    char *name;
    enum series_style style;
    GArray *points; /* struct chart_point */
};

/* A vertical line, such as the size of a cache. */
struct chart_marker {
    double x;
    char *label;
};

struct chart {
    enum chart_kind kind;
    char *title;
    struct chart_axis x, y, z;
    bool skips_text;  /* a further chart that only HTML and SVG have room for */
    bool is_low;      /* half as high */
    double least_top; /* that a linear y axis reaches, as 1 for shares of a whole */
    GPtrArray *series;
    GArray *markers;
};

/* Views get theirs from sheet_add_chart. */
struct chart *chart_create(enum chart_kind kind, const char *title);
void chart_destroy(struct chart *chart);

struct chart_series *chart_add_series(struct chart *chart, const char *name, enum series_style style);
void chart_add_marker(struct chart *chart, double x, const char *label);

/* `label` may be NULL. The result, for setting z, low and high, is valid until the next point is added.
 * A point whose y is NAN is not drawn. */
struct chart_point *series_add(struct chart_series *series, double x, double y, const char *label);

/* Adds to the one series of CHART_BARS or CHART_SPLIT. */
void chart_add_bar(struct chart *chart, const char *label, double value);
