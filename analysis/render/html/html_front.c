/* The front page. */
#include "analysis/render/html/html.h"
#include "analysis/sheet/words.h"

#include <string.h>

#define SECTION_ROWS 5

static const char *const tile_metrics[] = {
    "elapsed_s", "ranks", "threads", "parallel_efficiency", "flops", "peak_memory_bytes", "energy_j", NULL};

static bool has_tile(const struct sheet_row *row, bool is_parallel)
{
    const char *metric = row_text(row, "metric");
    return g_strv_contains(tile_metrics, metric) && !isnan(row_number(row, "value")) &&
           (is_parallel || strcmp(metric, "parallel_efficiency") != 0);
}

static void write_tiles(GString *out, const struct sheet *summary, bool is_parallel)
{
    g_string_append(out, "<dl class='tiles'>");
    for (size_t i = 0; summary && i < summary->rows->len; i++) {
        const struct sheet_row *row = summary->rows->pdata[i];
        if (!has_tile(row, is_parallel))
            continue;
        g_string_append(out, "<div><dt>");
        html_term(out, row_text(row, "label"), row->help);
        g_string_append(out, "</dt><dd>");
        html_cell(out, row, sheet_find_column(summary, "value"));
        if (strcmp(row_text(row, "basis"), basis_name(BASIS_EXACT)) != 0)
            html_basis(out, row_text(row, "basis"));
        g_string_append(out, "</dd></div>");
    }
    g_string_append(out, "</dl>\n");
}

static void write_checks(GString *out, const GArray *checks)
{
    g_string_append(out, "<dl class='checks'>");
    for (size_t i = 0; i < checks->len; i++) {
        const struct check *check = &g_array_index(checks, struct check, i);
        markup(out, "<div class='%s'><dt>", check->is_good ? "good" : "doubtful");
        html_term(out, check->name, check->help);
        markup(out, "</dt><dd>%s</dd></div>", check->finding);
    }
    g_string_append(out, "</dl>\n");
}

/* Two boxes open the page side by side, the advice follows them, and then the rest. */
static const char *box_class(int order, bool is_parallel)
{
    if (order == ORDER_MEMORY || order == (is_parallel ? ORDER_EFFICIENCY : ORDER_FUNCTIONS))
        return "opening";
    return order == ORDER_ISSUES ? "wide advice" : order == ORDER_TRUST || order == ORDER_LOOPS ? "wide" : "";
}

static void write_section(GString *out, const struct page *page, const struct section *section,
                          bool is_parallel)
{
    size_t left_out;
    g_autoptr(GPtrArray) rows = words_rows(section->sheet, SECTION_ROWS, &left_out);
    g_autofree char *title = words_clean(section->sheet->title, false);
    const char *basis = words_stated_basis(section->sheet, rows);
    markup(out, "<section class='box %s'><h3>%s", box_class(section->order, is_parallel), title);
    if (basis)
        html_basis(out, basis);
    if (section->view)
        markup(out, "<a href='#%s'>Details</a>", section->view);
    g_string_append(out, "</h3>");
    if (section->order == ORDER_TRUST)
        write_checks(out, page->checks);
    html_sheet(out, section->sheet, (struct html_style){.rows = SECTION_ROWS, .is_brief = true});
    g_string_append(out, "</section>\n");
}

void html_front_page(GString *out, const struct page *page, const struct sheet *summary, bool is_parallel)
{
    g_string_append(out,
                    "<section class='panel' data-view='overview'><h2>Overview</h2><div class='verdict'>");
    for (size_t i = 0; i < page->verdicts->len; i++)
        html_prose(out, g_array_index(page->verdicts, struct verdict, i).text);
    g_string_append(out, "</div>\n");
    write_tiles(out, summary, is_parallel);
    g_string_append(out, "<div class='boxes'>");
    for (size_t i = 0; i < page->sections->len; i++)
        write_section(out, page, &g_array_index(page->sections, struct section, i), is_parallel);
    g_string_append(out, "</div></section>\n");
}
