/* The output formats. Each appends to `out` and renders any sheet. */
#pragma once

#include "analysis/sheet/page.h"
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
