/* The page and every view as panels, of which the script shows one at a time. */
#include "config.h"

#include "analysis/render/html/html.h"
#include "analysis/sheet/words.h"

#include <string.h>

#define COMMAND_LETTERS 300

static void write_link(GString *out, const struct panel *panel)
{
    markup(out, "<a href='#%s' class='%s' data-help='%c%s.'>%s", panel->name,
           panel->sheet->unavailable ? "empty" : "", g_ascii_toupper(*panel->purpose), panel->purpose + 1,
           panel->title);
    if (panel->shows_row_count && panel->sheet->rows->len)
        markup(out, "<span class='count'>%u</span>", panel->sheet->rows->len);
    g_string_append(out, "</a>\n");
}

static GString *navigation_of(const GArray *panels)
{
    GString *out = g_string_new("<a href='#overview'>Overview</a>\n");
    const char *chapter = "";
    FOR_EACH_ELEMENT (panels, const struct panel, panel) {
        if (strcmp(panel->chapter, chapter) != 0)
            markup(out, "<h2>%s</h2>\n", panel->chapter);
        chapter = panel->chapter;
        write_link(out, panel);
    }
    return out;
}

static GString *options_of(const GArray *caches)
{
    GString *out = g_string_new(NULL);
    for (size_t i = 0; i < caches->len; i++) {
        const struct cache_choice *cache = &g_array_index(caches, struct cache_choice, i);
        markup(out, "<option value='%zu' data-bytes='%.0f'>%s</option>", i, cache->bytes, cache->label);
    }
    return out;
}

static void write_panel(GString *out, const struct panel *panel, struct html_style style)
{
    g_autofree char *title = words_clean(panel->sheet->title, false);
    markup(out, "<section class='panel' data-view='%s'><h2>%s</h2><div class='variant' data-cache='0'>",
           panel->name, title);
    html_sheet(out, panel->sheet, style);
    g_string_append(out, "</div>\n");
    FOR_EACH_ELEMENT (panel->variants, const struct panel_variant, variant) {
        if (variant->loop)
            markup(out, "<div class='variant' data-curves-of='%s' hidden>", variant->loop);
        else
            markup(out, "<div class='variant' data-cache='%zu' hidden>", variant->cache);
        html_sheet(out, variant->sheet, style);
        g_string_append(out, "</div>\n");
    }
    g_string_append(out, "</section>\n");
}

struct template_slot {
    const char *name, *html;
};

/* Replaces each {{name}} in one pass, so that what is filled in is never read as a slot. */
static void fill_template(GString *out, const char *template, const struct template_slot *slots)
{
    for (const char *open; (open = strstr(template, "{{"));) {
        const char *name = open + 2, *close = strstr(name, "}}");
        g_string_append_len(out, template, open - template);
        for (const struct template_slot *slot = slots; slot->name; slot++)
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

void html_document(GString *out, const struct document *document, size_t rows)
{
    g_autoptr(GString) panels = g_string_new(NULL);
    html_front_page(panels, document->page, document->tiles);
    FOR_EACH_ELEMENT (document->panels, const struct panel, panel)
        write_panel(panels, panel, (struct html_style){.rows = rows});
    g_autoptr(GString) navigation = navigation_of(document->panels);
    g_autoptr(GString) caches = options_of(document->caches);
    g_autofree char *title = escaped_line(document->page->title);
    g_autofree char *subtitle = escaped_line(document->page->subtitle);
    g_autofree char *command = escaped_line(document->page->command);
    g_autofree char *digest = script_digest();
    const struct template_slot slots[] = {
        {"title", title},
        {"subtitle", subtitle},
        {"command", command},
        {"version", PACKAGE_VERSION},
        {"first", document->opening_panel ? document->opening_panel : "overview"},
        {"navigation", navigation->str},
        {"caches", caches->str},
        {"panels", panels->str},
        {"style", (const char *)page_css},
        {"script", (const char *)page_js},
        {"digest", digest},
        {0}};
    fill_template(out, (const char *)page_html, slots);
}
