/* What the files of the text format share. */
#pragma once

#include "analysis/render/render.h"

#define TEXT_COLUMNS 100

/* Of a plot, and of the labels to its left. */
#define TEXT_PLOT_COLUMNS 81
#define TEXT_AXIS_COLUMNS 11
#define TEXT_X_TICKS 9

enum ink {
    INK_PLAIN,
    INK_STRONG,
    INK_HEADING,
    INK_QUIET
};

struct text_output {
    GString *out;
    struct text_style style;
    size_t indent; /* of every line */
};

/* One line of clean text, without its trailing blanks. */
void text_line(struct text_output *text, enum ink ink, const char *line);

/* Cleans and wraps. `opening` starts the first line, and the others are indented as far. */
void text_paragraph(struct text_output *text, enum ink ink, const char *opening, const char *paragraph);

/* Appends `words` and the blanks that make it `width` columns wide. */
void text_pad(GString *line, const char *words, size_t width, bool aligns_right);

/* `rows` are those of the sheet that are shown. */
void text_table(struct text_output *text, const struct sheet *sheet, const GPtrArray *rows);

void text_chart(struct text_output *text, const struct chart *chart, bool has_title);
void text_columns(struct text_output *text, const struct chart *chart);

/* The line below a plot, and its labels. */
struct scale;
void text_x_axis(struct text_output *text, const struct scale *x);
