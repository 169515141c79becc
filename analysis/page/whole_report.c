/* The page: the front page and every view as panels, of which the script shows one at a time. */
#include "config.h"

#include "analysis/advice/issue_list.h"
#include "analysis/model/cache/memory_model.h"
#include "analysis/model/run/facts.h"
#include "analysis/render/html/html.h"
#include "analysis/render/render.h"
#include "analysis/sheet/words.h"
#include "analysis/views/frame/view.h"

#include <string.h>

#define LOOPS_WITH_CURVES 12
#define COMMAND_LETTERS 300

/* The page holds these once for each level of cache. */
static const char *const cache_views[] = {"issues", "loops", "source", "groups", "objects", NULL};

struct document {
    struct report *report;
    const struct sheet *first;
    struct html_style style;
    GString *navigation, *panels, *cache_choices;
    GPtrArray *by_level; /* struct report, one for each choice of cache after the first */
    const char *chapter; /* of the last view in the navigation */
};

static void write_front_page(struct document *document, const struct page *page)
{
    struct sheet *summary = view_make_sheet(view_find("summary"), document->report, NULL);
    g_string_append(document->navigation, "<a href='#overview'>Overview</a>\n");
    html_front_page(document->panels, page, summary, report_facts(document->report)->cores > 1);
    sheet_destroy(summary);
}

/* A view that was asked for is for the same cache as in other formats, and the rest of the page follows it.
 */
static const struct cache_target *opening_cache(const struct document *document)
{
    return document->first ? &report_cache_targets(document->report)->chosen
                           : report_leading_cache(document->report);
}

static void add_cache_choices(struct document *document)
{
    const struct cache_targets *targets = report_cache_targets(document->report);
    const struct cache_target *leading = opening_cache(document);
    g_autofree char *chosen = cache_target_describe(leading);
    markup(document->cache_choices, "<option value='0' data-bytes='%.0f'>%s%s</option>", leading->bytes,
           targets->is_explicit ? "" : "Automatic: ", targets->is_explicit ? chosen : leading->name);
    struct report *any_size = report_with_option(document->report, "cache", NULL);
    for (size_t i = 0; i < targets->level_count; i++) {
        g_autofree char *level = g_strdup_printf("%u", targets->levels[i].level);
        g_autofree char *description = cache_target_describe(&targets->levels[i]);
        g_ptr_array_add(document->by_level, report_with_option(any_size, "level", level));
        markup(document->cache_choices, "<option value='%zu' data-bytes='%.0f'>%s</option>", i + 1,
               targets->levels[i].bytes, description);
    }
}

/* Wraps the view, as `report` has it, in an element with one data attribute. */
static void write_variant(struct document *document, const struct view *view, struct report *report,
                          const char *attribute, const char *value)
{
    struct sheet *sheet = view_make_sheet(view, report, NULL);
    if (!sheet)
        return;
    markup(document->panels, "<div class='variant' data-%s='%s' hidden>", attribute, value);
    html_sheet(document->panels, sheet, document->style);
    g_string_append(document->panels, "</div>\n");
    sheet_destroy(sheet);
}

/* The ids of the hottest loops, and of those that the first issues name. */
static GPtrArray *loops_with_curves(struct report *report)
{
    GPtrArray *ids = g_ptr_array_new();
    const GPtrArray *loops = report_memory(report)->loops, *issues = report_issues(report)->issues;
    for (size_t i = 0; i < loops->len && ids->len < LOOPS_WITH_CURVES; i++) {
        const struct loop *loop = loops->pdata[i];
        if (loop->is_loop && loop->work.traced > 0)
            g_ptr_array_add(ids, loop->id);
    }
    for (size_t i = 0; i < MIN(issues->len, LOOPS_WITH_CURVES); i++) {
        char *id = ((const struct issue *)issues->pdata[i])->place.loop;
        if (id && *id && !g_ptr_array_find_with_equal_func(ids, id, g_str_equal, NULL))
            g_ptr_array_add(ids, id);
    }
    return ids;
}

static void write_variants(struct document *document, const struct view *view)
{
    for (size_t i = 0; g_strv_contains(cache_views, view->name) && i < document->by_level->len; i++)
        write_variant(document, view, document->by_level->pdata[i], "cache",
                      READABLE((double)i + 1, UNIT_INTEGER));
    if (strcmp(view->name, "curves") != 0)
        return;
    g_autoptr(GPtrArray) loops = loops_with_curves(document->report);
    for (size_t i = 0; i < loops->len; i++)
        write_variant(document, view, report_with_selection(document->report, "loop", loops->pdata[i]),
                      "curves-of", loops->pdata[i]);
}

static void write_link(struct document *document, const struct view *view, const struct sheet *sheet)
{
    GString *out = document->navigation;
    if (strcmp(view_chapter(view), document->chapter) != 0) {
        document->chapter = view_chapter(view);
        markup(out, "<h2>%s</h2>\n", document->chapter);
    }
    markup(out, "<a href='#%s' class='%s' data-help='%c%s.'>%s", view->name,
           sheet->unavailable ? "empty" : "", g_ascii_toupper(*view->purpose), view->purpose + 1,
           view->title);
    if (strcmp(view->name, "issues") == 0 && sheet->rows->len)
        markup(out, "<span class='count'>%u</span>", sheet->rows->len);
    g_string_append(out, "</a>\n");
}

static void write_panel(struct document *document, const struct view *view, const struct sheet *sheet)
{
    g_autofree char *title = words_clean(sheet->title, false);
    write_link(document, view, sheet);
    markup(document->panels,
           "<section class='panel' data-view='%s'><h2>%s</h2><div class='variant' data-cache='0'>",
           view->name, title);
    html_sheet(document->panels, sheet, document->style);
    g_string_append(document->panels, "</div>\n");
    if ((!sheet->unavailable || sheet->rows->len) && !report_memory(document->report)->no_traffic)
        write_variants(document, view);
    g_string_append(document->panels, "</section>\n");
}

/* Tables open at the cache that matters, as the verdict does, while the issues are those of all levels. */
static struct report *opening_report(const struct document *document, const struct view *view)
{
    struct report *report = document->report;
    bool follows_cache = g_strv_contains(cache_views, view->name) && strcmp(view->name, "issues") != 0;
    return follows_cache ? report_focused_on(report, opening_cache(document)) : report;
}

static bool write_view(struct document *document, const struct view *view, GError **error)
{
    if (document->first && g_strcmp0(document->first->name, view->name) == 0) {
        write_panel(document, view, document->first);
        return true;
    }
    if (view->applies && !view->applies(document->report))
        return true;
    struct sheet *sheet = view_make_sheet(view, opening_report(document, view), error);
    if (!sheet)
        return false;
    write_panel(document, view, sheet);
    sheet_destroy(sheet);
    return true;
}

struct slot {
    const char *name, *html;
};

/* Replaces each {{name}} in one pass, so that what is filled in is never read as a slot. */
static void fill_template(GString *out, const char *template, const struct slot *slots)
{
    for (const char *open; (open = strstr(template, "{{"));) {
        const char *name = open + 2, *close = strstr(name, "}}");
        g_string_append_len(out, template, open - template);
        for (const struct slot *slot = slots; slot->name; slot++)
            if (g_str_has_prefix(name, slot->name) && name + strlen(slot->name) == close)
                g_string_append(out, slot->html);
        template = close + 2;
    }
    g_string_append(out, template);
}

/* With this in the page's policy, a browser runs no script but ours. */
static char *script_digest(void)
{
    guint8 digest[32];
    gsize length = sizeof digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    g_checksum_update(checksum, page_js, -1);
    g_checksum_get_digest(checksum, digest, &length);
    return g_base64_encode(digest, length);
}

static char *escaped_line(const char *text)
{
    g_autofree char *clean = words_clean(text, false);
    g_autofree char *cut = words_cut(clean, COMMAND_LETTERS, false);
    return g_markup_escape_text(cut, -1);
}

static void assemble(GString *out, const struct document *document, const struct page *page)
{
    g_autofree char *title = escaped_line(page->title);
    g_autofree char *subtitle = escaped_line(page->subtitle);
    g_autofree char *command = escaped_line(page->command);
    g_autofree char *digest = script_digest();
    const struct slot slots[] = {{"title", title},
                                 {"subtitle", subtitle},
                                 {"command", command},
                                 {"version", PACKAGE_VERSION},
                                 {"first", document->first ? document->first->name : "overview"},
                                 {"navigation", document->navigation->str},
                                 {"caches", document->cache_choices->str},
                                 {"panels", document->panels->str},
                                 {"style", (const char *)page_css},
                                 {"script", (const char *)page_js},
                                 {"digest", digest},
                                 {0}};
    fill_template(out, (const char *)page_html, slots);
}

bool render_html(GString *out, struct report *report, const struct sheet *first, size_t rows, GError **error)
{
    g_autoptr(GString) navigation = g_string_new(NULL);
    g_autoptr(GString) panels = g_string_new(NULL);
    g_autoptr(GString) cache_choices = g_string_new(NULL);
    g_autoptr(GPtrArray) by_level = g_ptr_array_new();
    struct document document = {report, first,         {.rows = rows}, navigation,
                                panels, cache_choices, by_level,       ""};
    /* --by is for the view that was asked for, which has been filled. */
    report->by = SPLIT_NONE;
    struct page *page = page_create(report);
    write_front_page(&document, page);
    add_cache_choices(&document);

    bool is_done = true;
    g_autofree const struct view **views = view_list();
    for (size_t i = 0; is_done && views[i]; i++)
        is_done = write_view(&document, views[i], error);
    if (is_done)
        assemble(out, &document, page);
    page_destroy(page);
    return is_done;
}
