#include "analysis/sheet/document.h"

static void clear_cache(void *cache)
{
    g_free(((struct cache_choice *)cache)->label);
}

static void clear_variant(void *variant)
{
    sheet_destroy(((struct panel_variant *)variant)->sheet);
}

static void clear_panel(void *panel)
{
    g_array_unref(((struct panel *)panel)->variants);
}

struct document *document_create(struct page *page)
{
    struct document *document = g_new(struct document, 1);
    *document = (struct document){.page = page,
                                  .tiles = g_ptr_array_new(),
                                  .caches = g_array_new(FALSE, FALSE, sizeof(struct cache_choice)),
                                  .panels = g_array_new(FALSE, FALSE, sizeof(struct panel)),
                                  .sheets = g_ptr_array_new_with_free_func((GDestroyNotify)sheet_destroy)};
    g_array_set_clear_func(document->caches, clear_cache);
    g_array_set_clear_func(document->panels, clear_panel);
    return document;
}

void document_destroy(struct document *document)
{
    g_ptr_array_unref(document->sheets);
    g_array_unref(document->panels);
    g_array_unref(document->caches);
    g_ptr_array_unref(document->tiles);
    page_destroy(document->page);
    g_free(document);
}

struct sheet *document_keep(struct document *document, struct sheet *sheet)
{
    g_ptr_array_add(document->sheets, sheet);
    return sheet;
}

void document_add_cache(struct document *document, double bytes, const char *label)
{
    struct cache_choice cache = {g_strdup(label), bytes};
    g_array_append_val(document->caches, cache);
}

struct panel *document_add_panel(struct document *document, struct panel panel)
{
    panel.variants = g_array_new(FALSE, FALSE, sizeof(struct panel_variant));
    g_array_set_clear_func(panel.variants, clear_variant);
    g_array_append_val(document->panels, panel);
    return &g_array_index(document->panels, struct panel, document->panels->len - 1);
}

void document_add_variant(struct panel *panel, size_t cache, const char *loop, struct sheet *sheet)
{
    if (sheet)
        g_array_append_vals(panel->variants, &(struct panel_variant){cache, loop, sheet}, 1);
}
