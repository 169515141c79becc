/* A whole report for a format that can switch between its parts: the default page, and a panel for each view.
 */
#pragma once

#include "analysis/sheet/page.h"

/* A panel's sheet for another cache, or for one loop. */
struct panel_variant {
    size_t cache; /* an index of the document's caches, if `loop` is NULL */
    const char *loop;
    struct sheet *sheet;
};

/* Its texts are static. */
struct panel {
    const char *name, *title, *purpose;
    const char *chapter; /* the heading that it is listed under; may be empty */
    bool shows_row_count;
    const struct sheet *sheet;
    GArray *variants; /* struct panel_variant */
};

struct cache_choice {
    char *label;
    double bytes;
};

struct document {
    struct page *page;
    const char *opening_panel; /* its name; NULL to open at the page */
    GPtrArray *tiles;          /* rows with a label, a value and a basis, to stand out on the page */
    GArray *caches;            /* struct cache_choice; the first is that of the panels' own sheets */
    GArray *panels;            /* struct panel */
    GPtrArray *sheets;         /* owns those that were given to document_keep */
};

/* Takes the page. */
struct document *document_create(struct page *page);
void document_destroy(struct document *document);

/* Returns `sheet`, which then lives as long as the document. It may be NULL. */
struct sheet *document_keep(struct document *document, struct sheet *sheet);

void document_add_cache(struct document *document, double bytes, const char *label);

/* Sets its `variants`. The result is valid until the next panel is added. */
struct panel *document_add_panel(struct document *document, struct panel panel);

/* Borrows `loop`, and takes the sheet. Without a sheet it adds nothing. */
void document_add_variant(struct panel *panel, size_t cache, const char *loop, struct sheet *sheet);
