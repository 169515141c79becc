#include "analysis/page/whole_report.h"

#include "analysis/advice/issue_list.h"
#include "analysis/model/cache/memory_model.h"
#include "analysis/model/run/facts.h"
#include "analysis/page/front_page.h"
#include "analysis/views/frame/view.h"
#include "common/arrays.h"

#include <string.h>

#define LOOPS_WITH_VARIANTS 12

struct compilation {
    struct document *document;
    struct report *report;
    const struct sheet *first;
    /* A view that was asked for is for the same cache as in other formats, and the rest follows it. */
    const struct cache_target *opening_cache;
    GPtrArray *by_level; /* struct report, one for each choice of cache after the first */
};

static void add_tiles(struct document *document, struct report *report)
{
    static const char *const metrics[] = {"elapsed_s",         "ranks",    "threads", "flops",
                                          "peak_memory_bytes", "energy_j", NULL};
    const struct sheet *summary =
        document_keep(document, view_make_sheet(view_find("summary"), report, NULL));
    FOR_EACH_IN (summary->rows, struct sheet_row, row) {
        const char *metric = row_text(row, "metric");
        bool matters = g_strv_contains(metrics, metric) ||
                       (report_facts(report)->cores > 1 && g_str_equal(metric, "parallel_efficiency"));
        if (matters && !isnan(row_number(row, "value")))
            g_ptr_array_add(document->tiles, row);
    }
}

static void add_caches(const struct compilation *all)
{
    const struct cache_targets *targets = report_cache_targets(all->report);
    g_autofree char *label = targets->is_explicit
                                 ? cache_target_describe(all->opening_cache)
                                 : g_strconcat("Automatic: ", all->opening_cache->name, NULL);
    document_add_cache(all->document, all->opening_cache->bytes, label);
    struct report *any_size = report_with_option(all->report, "cache", NULL);
    for (size_t i = 0; i < targets->level_count; i++) {
        g_autofree char *level = g_strdup_printf("%u", targets->levels[i].level);
        g_autofree char *description = cache_target_describe(&targets->levels[i]);
        g_ptr_array_add(all->by_level, report_with_option(any_size, "level", level));
        document_add_cache(all->document, targets->levels[i].bytes, description);
    }
}

/* The ids of the hottest loops, and of those that the first issues name. */
static GPtrArray *notable_loops(struct report *report)
{
    GPtrArray *ids = g_ptr_array_new();
    const GPtrArray *loops = report_memory(report)->loops, *issues = report_issues(report)->issues;
    for (size_t i = 0; i < loops->len && ids->len < LOOPS_WITH_VARIANTS; i++) {
        const struct program_loop *loop = loops->pdata[i];
        if (loop->is_loop && loop->work.traced > 0)
            g_ptr_array_add(ids, loop->id);
    }
    for (size_t i = 0; i < MIN(issues->len, LOOPS_WITH_VARIANTS); i++) {
        char *id = ((const struct issue *)issues->pdata[i])->place.loop;
        if (id && *id && !g_ptr_array_find_with_equal_func(ids, id, g_str_equal, NULL))
            g_ptr_array_add(ids, id);
    }
    return ids;
}

static void add_variants(const struct compilation *all, const struct view *view, struct panel *panel)
{
    if (view->variants == VARIANTS_BY_LOOP) {
        g_autoptr(GPtrArray) loops = notable_loops(all->report);
        FOR_EACH_IN (loops, const char, loop)
            document_add_variant(
                panel, 0, loop,
                view_make_sheet(view, report_with_selection(all->report, "loop", loop), NULL));
    } else if (view->variants != VARIANTS_NONE) {
        for (size_t i = 0; i < all->by_level->len; i++)
            document_add_variant(panel, i + 1, NULL, view_make_sheet(view, all->by_level->pdata[i], NULL));
    }
}

static bool add_view(const struct compilation *all, const struct view *view, GError **error)
{
    struct report *report = all->report;
    const struct sheet *sheet = all->first;
    if (!sheet || strcmp(sheet->name, view->name) != 0) {
        if (report->whole ? !view->is_limitable : view->applies && !view->applies(report))
            return true;
        struct report *opening =
            view->variants == VARIANTS_BY_CACHE ? report_focused_on(report, all->opening_cache) : report;
        sheet = document_keep(all->document, view_make_sheet(view, opening, error));
    }
    if (!sheet)
        return false;
    struct panel *panel =
        document_add_panel(all->document, (struct panel){.name = view->name,
                                                         .title = view->title,
                                                         .purpose = view->purpose,
                                                         .chapter = view_chapter_name(view),
                                                         .shows_row_count = view->shows_row_count,
                                                         .sheet = sheet});
    if ((!sheet->unavailable || sheet->rows->len) && !report_memory(report)->no_traffic)
        add_variants(all, view, panel);
    return true;
}

struct document *whole_report_create(struct report *report, const struct sheet *first, GError **error)
{
    /* --by is for the view that was asked for, which has been filled. */
    report->by = SPLIT_NONE;
    struct document *document = document_create(front_page_create(report));
    document->opening_panel = first ? first->name : NULL;
    add_tiles(document, report);
    g_autoptr(GPtrArray) by_level = g_ptr_array_new();
    const struct compilation all = {
        document, report, first, first ? &report_cache_targets(report)->chosen : report_leading_cache(report),
        by_level};
    add_caches(&all);
    FOR_EACH_IN (view_list(), const struct view, view)
        if (document && !add_view(&all, view, error))
            g_clear_pointer(&document, document_destroy);
    return document;
}
