/* The HTML format. page.js relies on the classes and data attributes. */
#pragma once

#include "analysis/render/markup.h"
#include "analysis/sheet/document.h"

/* One self-contained page, with at most `rows` in a table. */
void html_document(GString *out, const struct document *document, size_t rows);

/* The rest is what the files of the format share. */

/* The build turns page.html, page.css and page.js into these. */
extern const unsigned char page_html[], page_css[], page_js[];

struct html_style {
    size_t rows;   /* shown of a ranked list */
    bool is_brief; /* for a box of the front page: only the main columns, and no basis that all rows share */
};

void html_front_page(GString *out, const struct page *page, const GPtrArray *tiles);

/* A sheet's prose, charts, rows and parts, without its title. */
void html_sheet(GString *out, const struct sheet *sheet, struct html_style style);

/* Text in which indented lines are code. */
void html_prose(GString *out, const char *text);

/* `rows` are those of the sheet that are shown. */
void html_table(GString *out, const struct sheet *sheet, const GPtrArray *rows, bool is_brief);

/* The mark for a word of basis_name. */
void html_basis(GString *out, const char *basis);

/* What a cell holds, with its link if it names a loop, an issue or a source line. */
void html_cell(GString *out, const struct sheet_row *row, size_t column);

/* The attributes by which the script finds a row: its loop, issue, file and line. */
void html_row_keys(GString *out, const struct sheet_row *row);

/* A word with help in place. `help` may be NULL. */
void html_term(GString *out, const char *word, const char *help);
