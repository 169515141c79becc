#include "analysis/render/html/html.h"
#include "analysis/sheet/words.h"

#include <string.h>

/* Bounds the page for a sheet that asks to be shown whole. */
#define MAX_LISTING_ROWS 2000
#define CODE_INDENT "    "

/* An option reads as code, and one that names a view leads there. */
static void write_sentences(GString *out, const char *line)
{
    static GRegex *option;
    if (!option)
        option = g_regex_new("(?<![\\w-])(?:--view ([a-z]+)|--?[a-zA-Z][\\w=-]+)", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int done = 0, start, end;
    g_string_append(out, "<p>");
    for (g_regex_match(option, line, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_match_info_fetch_pos(match, 0, &start, &end);
        g_autofree char *before = g_strndup(line + done, start - done);
        g_autofree char *words = g_match_info_fetch(match, 0);
        g_autofree char *view = g_match_info_fetch(match, 1);
        if (view && *view)
            markup(out, "%s<a href='#%s'><code>%s</code></a>", before, view, words);
        else
            markup(out, "%s<code>%s</code>", before, words);
        done = end;
    }
    markup(out, "%s</p>", line + done);
}

void html_prose(GString *out, const char *text)
{
    g_autofree char *clean = words_clean(text, true);
    g_auto(GStrv) lines = g_strsplit(clean, "\n", -1);
    bool in_code = false;
    for (char **line = lines; *line; line++) {
        bool is_code = g_str_has_prefix(*line, CODE_INDENT) ||
                       (in_code && !**line && line[1] && g_str_has_prefix(line[1], CODE_INDENT));
        if (is_code != in_code)
            g_string_append(out, is_code ? "<pre>" : "</pre>");
        in_code = is_code;
        if (is_code)
            markup(out, "%s\n", *line + MIN(strlen(*line), strlen(CODE_INDENT)));
        else if (**line)
            write_sentences(out, *line);
    }
    g_string_append(out, in_code ? "</pre>" : "");
}

static void write_paragraphs(GString *out, const char *class, const GPtrArray *paragraphs)
{
    if (!paragraphs->len)
        return;
    markup(out, "<div class='%s'>", class);
    FOR_EACH_IN (paragraphs, const char, paragraph)
        html_prose(out, paragraph);
    g_string_append(out, "</div>\n");
}

static void write_charts(GString *out, const GPtrArray *charts)
{
    if (!charts->len)
        return;
    g_string_append(out, "<div class='figures'>");
    FOR_EACH_IN (charts, const struct chart, chart) {
        g_autofree char *title = words_clean(chart->title, false);
        size_t start = out->len;
        markup(out, "<figure class='%s'><figcaption>%s</figcaption>",
               chart->kind == CHART_FLAME || chart->kind == CHART_COLUMNS ? "wide" : "", title);
        if (svg_chart(out, chart))
            g_string_append(out, "</figure>\n");
        else
            g_string_truncate(out, start);
    }
    g_string_append(out, "</div>\n");
}

static void write_card_facts(GString *out, const struct sheet_row *row)
{
    g_string_append(out, "<dl class='facts'>");
    for (size_t i = 0; i < row->sheet->columns->len; i++) {
        const struct sheet_column *column = sheet_column_at(row->sheet, i);
        if (column->show >= SHOW_NEVER || !cell_is_known(&row->cells[i]) || words_joins_column(row->sheet, i))
            continue;
        g_string_append(out, "<div><dt>");
        html_term(out, column->heading, column->help);
        g_string_append(out, "</dt><dd>");
        html_cell(out, row, i);
        g_string_append(out, "</dd></div>");
    }
    g_string_append(out, "</dl>");
}

static void write_card(GString *out, const struct sheet_row *row)
{
    g_autofree char *title = words_clean(row->title, false);
    g_string_append(out, "<article class='card'");
    html_row_keys(out, row);
    markup(out, " data-group='%s'>", row->group ? row->group : "");
    if (*title && sheet_find_column(row->sheet, "issue") >= 0)
        markup(out, "<h3><span class='number'>%zu</span><a href='#issues/%zu'>%s</a></h3>", row->number,
               row->number, title);
    else if (*title)
        markup(out, "<h3><span class='number'>%zu</span>%s</h3>", row->number, title);
    write_card_facts(out, row);
    for (size_t i = 0; i < row->sheet->columns->len; i++) {
        const struct sheet_column *column = sheet_column_at(row->sheet, i);
        if (column->show != SHOW_AS_PROSE || !cell_is_known(&row->cells[i]) || !cell_text(&row->cells[i]))
            continue;
        g_string_append(out, "<div class='prose'><h4>");
        html_term(out, column->heading, column->help);
        g_string_append(out, "</h4><div>");
        html_prose(out, row->cells[i].text);
        g_string_append(out, "</div></div>");
    }
    g_string_append(out, "</article>\n");
}

static void write_rows(GString *out, const struct sheet *sheet, struct html_style style)
{
    size_t left_out;
    g_autoptr(GPtrArray) rows = words_rows(sheet, style.rows, &left_out);
    if (rows->len > MAX(style.rows, MAX_LISTING_ROWS)) {
        left_out += rows->len - MAX_LISTING_ROWS;
        g_ptr_array_set_size(rows, MAX_LISTING_ROWS);
    }
    if (!rows->len)
        return;
    if (sheet_has_prose(sheet)) {
        g_string_append(out, "<div class='cards'>");
        FOR_EACH_IN (rows, const struct sheet_row, row)
            write_card(out, row);
        g_string_append(out, "</div>\n");
    } else {
        html_table(out, sheet, rows, style.is_brief);
    }
    if (left_out && sheet->name)
        markup(out,
               "<p class='more'>%zu more rows are in <code>spot-report --view %s --format csv</code></p>\n",
               left_out, sheet->name);
}

static void write_body(GString *out, const struct sheet *sheet, struct html_style style)
{
    write_paragraphs(out, "leads", sheet->leads);
    if (sheet->unavailable) {
        g_string_append(out, "<div class='unavailable'>");
        html_prose(out, sheet->unavailable);
        g_string_append(out, "</div>\n");
    }
    write_charts(out, sheet->charts);
    write_rows(out, sheet, style);
    g_autoptr(GPtrArray) notes = words_notes(sheet);
    write_paragraphs(out, "notes", notes);
}

void html_sheet(GString *out, const struct sheet *sheet, struct html_style style)
{
    write_body(out, sheet, style);
    FOR_EACH_IN (sheet->parts, const struct sheet, part) {
        g_autofree char *title = words_clean(part->title, false);
        markup(out, "<div class='part'><h3>%s</h3>", title);
        write_body(out, part, style);
        g_string_append(out, "</div>\n");
    }
}
