/* What the files that draw SVG share. Lengths are in pixels. */
#pragma once

#include "analysis/render/markup.h"
#include "analysis/render/scale.h"

#define SVG_WIDTH 600.0
/* The mean width of a letter, by which labels are fitted. */
#define SVG_LETTER_WIDTH 6.8

/* A drawing whose height is known only when it is done. */
struct drawing {
    GString *shapes;
    GString *attributes; /* of the <svg> element */
    double width, height;
    double legend_x; /* where the next entry goes; 0 before the first */
};

const char *svg_colour(size_t index);

/* Cleans `words`. `anchor` is start, middle or end. */
void svg_text(struct drawing *drawing, double x, double y, const char *anchor, const char *words);

/* Adds an entry below what has been drawn. */
void svg_legend(struct drawing *drawing, const char *colour, bool is_dashed, const char *words);

/* Each leaves the height at 0 if there is nothing to draw. */
void svg_draw_xy(struct drawing *drawing, const struct chart *chart);
void svg_draw_columns(struct drawing *drawing, const struct chart *chart);
void svg_draw_flame(struct drawing *drawing, const struct chart *chart);
