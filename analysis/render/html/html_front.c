/* The front page. */
#include "analysis/render/html/html.h"
#include "analysis/sheet/words.h"
#include "common/arrays.h"

#include <string.h>

static void write_tiles(GString *out, const GPtrArray *tiles)
{
    g_string_append(out, "<dl class='tiles'>");
    FOR_EACH_IN (tiles, const struct sheet_row, row) {
        g_string_append(out, "<div><dt>");
        html_term(out, row_text(row, "label"), row->help);
        g_string_append(out, "</dt><dd>");
        html_cell(out, row, sheet_find_column(row->sheet, "value"));
        if (strcmp(row_text(row, "basis"), basis_name(BASIS_EXACT)) != 0)
            html_basis(out, row_text(row, "basis"));
        g_string_append(out, "</dd></div>");
    }
    g_string_append(out, "</dl>\n");
}

static void write_checks(GString *out, const GArray *checks)
{
    g_string_append(out, "<dl class='checks'>");
    FOR_EACH_ELEMENT (checks, const struct page_check, check) {
        markup(out, "<div class='%s'><dt>", check->is_good ? "good" : "doubtful");
        html_term(out, check->name, check->help);
        markup(out, "</dt><dd>%s</dd></div>", check->finding);
    }
    g_string_append(out, "</dl>\n");
}

static void write_section(GString *out, const struct page *page, const struct page_section *section)
{
    static const char *const classes[] = {[SECTION_PLAIN] = "",
                                          [SECTION_OPENING] = "opening",
                                          [SECTION_ADVICE] = "wide advice",
                                          [SECTION_WIDE] = "wide"};
    size_t left_out;
    g_autoptr(GPtrArray) rows = words_rows(section->sheet, SECTION_ROWS, &left_out);
    g_autofree char *title = words_clean(section->sheet->title, false);
    const char *basis = words_stated_basis(section->sheet, rows);
    markup(out, "<section class='box %s'><h3>%s", classes[section->role], title);
    if (basis)
        html_basis(out, basis);
    if (section->view)
        markup(out, "<a href='#%s'>Details</a>", section->view);
    g_string_append(out, "</h3>");
    if (section->opens_with_checks)
        write_checks(out, page->checks);
    html_sheet(out, section->sheet, (struct html_style){.rows = SECTION_ROWS, .is_brief = true});
    g_string_append(out, "</section>\n");
}

void html_front_page(GString *out, const struct page *page, const GPtrArray *tiles)
{
    g_string_append(out,
                    "<section class='panel' data-view='overview'><h2>Overview</h2><div class='verdict'>");
    FOR_EACH_ELEMENT (page->verdicts, const struct page_verdict, verdict)
        html_prose(out, verdict->text);
    g_string_append(out, "</div>\n");
    write_tiles(out, tiles);
    g_string_append(out, "<div class='boxes'>");
    FOR_EACH_ELEMENT (page->sections, const struct page_section, section)
        write_section(out, page, section);
    g_string_append(out, "</div></section>\n");
}
