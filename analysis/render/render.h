/* The output formats. Each appends to `out` and renders any sheet. */
#pragma once

#include "analysis/page/page.h"
#include "analysis/sheet/sheet.h"

struct text_style {
    size_t rows; /* shown of a sheet without shows_all_rows */
    bool has_colour;
};

void render_text(GString *out, const struct sheet *sheet, struct text_style style);
void render_page_text(GString *out, const struct page *page, struct text_style style);

enum csv_dialect {
    CSV_DIALECT_COMMA,
    CSV_DIALECT_SEMICOLON /* with decimal commas */
};

void render_csv(GString *out, const struct sheet *sheet, enum csv_dialect dialect);
void render_json(GString *out, const struct sheet *sheet);

/* A file of its own. False if the chart has no point to draw. */
bool render_svg(GString *out, const struct chart *chart);

/* The whole report as one self-contained page, with at most `rows` in a table. It opens at the front page,
 * or at `first` if that is given, which then stands for the view of its name. */
bool render_html(GString *out, struct report *report, const struct sheet *first, size_t rows, GError **error);
