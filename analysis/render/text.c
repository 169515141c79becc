#include "analysis/render/text.h"

#include "analysis/sheet/words.h"

#include <string.h>

#define SECTION_INDENT 2
#define CARD_INDENT 3
#define CARD_NAME_COLUMNS 60

void text_line(struct text_output *text, enum ink ink, const char *line)
{
    static const char *const inks[] = {[INK_STRONG] = "1", [INK_HEADING] = "1;36", [INK_QUIET] = "2"};
    int length = (int)strlen(line);
    while (length && line[length - 1] == ' ')
        length--;
    g_string_append_printf(text->out, "%*s", length ? (int)text->indent : 0, "");
    if (text->style.has_colour && ink != INK_PLAIN)
        g_string_append_printf(text->out, "\033[%sm%.*s\033[0m\n", inks[ink], length, line);
    else
        g_string_append_printf(text->out, "%.*s\n", length, line);
}

/* Unless the output is empty or ends with one. */
static void text_blank_line(struct text_output *text)
{
    const GString *out = text->out;
    if (out->len >= 2 && out->str[out->len - 2] != '\n')
        g_string_append_c(text->out, '\n');
}

void text_pad(GString *line, const char *words, size_t width, bool aligns_right)
{
    int blanks = (int)(width - MIN(width, words_width(words)));
    g_string_append_printf(line, "%*s%s%*s", aligns_right ? blanks : 0, "", words, aligns_right ? 0 : blanks,
                           "");
}

/* Where the next word ends. A number and its unit count as one word. */
static const char *word_end(const char *word)
{
    static const char *const units[] = {"%", "s", "ms", "us", "ns", "B", "KiB",  "MiB",     "GiB",
                                        "k", "M", "G",  "J",  "kJ", "W", "GB/s", "GFLOP/s", NULL};
    const char *end = word + strcspn(word, " ");
    if (*end && end > word && g_ascii_isdigit(end[-1])) {
        g_autofree char *next = g_strndup(end + 1, strcspn(end + 1, " .,;:)"));
        if (g_strv_contains(units, next))
            end += 1 + strcspn(end + 1, " ");
    }
    return end;
}

static bool is_code(const char *line)
{
    return g_str_has_prefix(line, "    ");
}

/* `line` holds the opening, and afterwards the blanks that stand for it. */
static void wrap(struct text_output *text, enum ink ink, GString *line, const char *words)
{
    size_t margin = words_width(line->str), room = TEXT_COLUMNS - text->indent - margin;
    bool stays_whole = is_code(words);
    do {
        for (size_t used = 0; *words;) {
            const char *end = stays_whole ? words + strlen(words) : word_end(words);
            g_autofree char *whole = g_strndup(words, end - words);
            g_autofree char *word = words_cut(whole, room, false);
            if (used && used + 1 + words_width(word) > room)
                break;
            g_string_append_printf(line, "%s%s", used ? " " : "", word);
            used += (used > 0) + words_width(word);
            words = end + strspn(end, " ");
        }
        text_line(text, ink, line->str);
        g_string_printf(line, "%*s", (int)margin, "");
    } while (*words);
}

void text_paragraph(struct text_output *text, enum ink ink, const char *opening, const char *paragraph)
{
    g_autofree char *clean = g_strchomp(words_clean(paragraph, true));
    g_auto(GStrv) lines = g_strsplit(clean, "\n", -1);
    g_autoptr(GString) line = g_string_new(opening);
    for (char **words = lines; *words; words++)
        wrap(text, ink, line, *words);
}

static void card_facts(struct text_output *text, const struct sheet_row *row)
{
    const struct sheet *sheet = row->sheet;
    g_autoptr(GString) line = g_string_new(NULL);
    bool has_place = false;
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const struct sheet_column *column = sheet_column_at(sheet, i);
        if (column->show > SHOW_USUALLY || !cell_is_known(&row->cells[i]) || words_joins_column(sheet, i))
            continue;
        g_autofree char *value = words_of_cell(row, i, CARD_NAME_COLUMNS);
        g_autofree char *fact = g_strdup_printf("%s: %s", column->heading, value);
        bool starts_place =
            !has_place && (column->unit == UNIT_FUNCTION || strcmp(column->name, "loop") == 0);
        has_place |= starts_place;
        if (line->len &&
            (starts_place || text->indent + words_width(line->str) + words_width(fact) > TEXT_COLUMNS)) {
            text_line(text, INK_QUIET, line->str);
            g_string_truncate(line, 0);
        }
        g_string_append_printf(line, "%s   ", fact);
    }
    if (line->len)
        text_line(text, INK_QUIET, line->str);
}

static void card(struct text_output *text, const struct sheet_row *row)
{
    const struct sheet *sheet = row->sheet;
    if (row->title) {
        g_autofree char *opening = g_strdup_printf("%zu. ", row->number);
        text_paragraph(text, INK_STRONG, opening, row->title);
    }
    text->indent += CARD_INDENT;
    card_facts(text, row);
    for (size_t i = 0; i < sheet->columns->len; i++) {
        const struct sheet_column *column = sheet_column_at(sheet, i);
        if (column->show != SHOW_AS_PROSE || !cell_is_known(&row->cells[i]) || !cell_text(&row->cells[i]))
            continue;
        const char *words = row->cells[i].text, *joint = is_code(words) ? ":\n" : ": ";
        g_autofree char *prose = g_strconcat(column->heading, *column->heading ? joint : "", words, NULL);
        text_paragraph(text, INK_PLAIN, "", prose);
    }
    text->indent -= CARD_INDENT;
}

static void rows_or_cards(struct text_output *text, const struct sheet *sheet, const GPtrArray *rows)
{
    if (!sheet_has_prose(sheet)) {
        text_table(text, sheet, rows);
        return;
    }
    for (size_t i = 0; i < rows->len; i++) {
        if (i)
            text_blank_line(text);
        card(text, rows->pdata[i]);
    }
}

static void table_foot(struct text_output *text, const struct sheet *sheet, const GPtrArray *rows,
                       size_t left_out)
{
    const char *basis = words_stated_basis(sheet, rows);
    g_autoptr(GString) line = g_string_new(NULL);
    if (left_out)
        g_string_printf(line, "... and %zu more; --top 0 shows all. ", left_out);
    if (basis)
        g_string_append_printf(line, "The basis of %s is '%s'.", rows->len == 1 ? "this row" : "these rows",
                               basis);
    if (line->len)
        text_paragraph(text, INK_QUIET, "", line->str);
}

/* A view's blocks stand apart, and a section's close together. */
static void gap(struct text_output *text, bool is_section)
{
    if (!is_section)
        text_blank_line(text);
}

static void body(struct text_output *text, const struct sheet *sheet, bool is_section)
{
    FOR_EACH_IN (sheet->leads, const char, lead) {
        text_paragraph(text, INK_PLAIN, "", lead);
        gap(text, is_section);
    }
    if (sheet->unavailable)
        text_paragraph(text, INK_PLAIN, "", sheet->unavailable);
    FOR_EACH_IN (sheet->charts, const struct chart, chart) {
        text_chart(text, chart, !is_section);
        gap(text, is_section);
    }

    size_t left_out;
    g_autoptr(GPtrArray) rows = words_rows(sheet, is_section ? SECTION_ROWS : text->style.rows, &left_out);
    if (rows->len)
        rows_or_cards(text, sheet, rows);
    if (!is_section)
        table_foot(text, sheet, rows, left_out);
    g_autoptr(GPtrArray) notes = words_notes(sheet);
    if (notes->len)
        gap(text, is_section);
    FOR_EACH_IN (notes, const char, note)
        text_paragraph(text, INK_PLAIN, notes->len > 1 || !rows->len ? "- " : "", note);
}

static void sheet_with_parts(struct text_output *text, const struct sheet *sheet, bool is_section)
{
    body(text, sheet, is_section);
    FOR_EACH_IN (sheet->parts, const struct sheet, part) {
        text_blank_line(text);
        text_paragraph(text, INK_STRONG, "", part->title);
        body(text, part, is_section);
    }
}

void render_text(GString *out, const struct sheet *sheet, struct text_style style)
{
    struct text_output text = {out, style, 0};
    text_paragraph(&text, INK_HEADING, "", sheet->title);
    text_blank_line(&text);
    sheet_with_parts(&text, sheet, false);
}

static void section_heading(struct text_output *text, const struct page_section *section)
{
    size_t left_out;
    g_autoptr(GPtrArray) rows = words_rows(section->sheet, SECTION_ROWS, &left_out);
    const char *basis = words_stated_basis(section->sheet, rows);
    g_autoptr(GString) line = g_string_new(section->sheet->title);
    if (basis || section->view)
        g_string_append_printf(line, " (%s%s%s%s)", basis ? basis : "", basis && section->view ? "; " : "",
                               section->view ? "more in --view " : "", section->view ? section->view : "");
    text_blank_line(text);
    text_paragraph(text, INK_HEADING, "", line->str);
}

static void checks(struct text_output *text, const GArray *list)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (size_t i = 0; i < list->len; i++)
        g_string_append_printf(line, "%s%s", g_array_index(list, struct page_check, i).finding,
                               i + 1 < list->len ? "; " : ".");
    text_paragraph(text, INK_PLAIN, "", line->str);
}

void render_page_text(GString *out, const struct page *page, struct text_style style)
{
    struct text_output text = {out, style, 0};
    g_autofree char *heading = g_strdup_printf("%s: %s", page->title, page->subtitle);
    g_autofree char *command = words_clean(page->command, false);
    g_autofree char *short_command = words_cut(command, TEXT_COLUMNS, false);
    text_paragraph(&text, INK_HEADING, "", heading);
    text_line(&text, INK_QUIET, short_command);
    text_blank_line(&text);
    for (size_t i = 0; i < page->verdicts->len; i++)
        text_paragraph(&text, i ? INK_PLAIN : INK_STRONG, "* ",
                       g_array_index(page->verdicts, struct page_verdict, i).text);
    FOR_EACH_ELEMENT (page->sections, const struct page_section, section) {
        section_heading(&text, section);
        text.indent = SECTION_INDENT;
        if (section->opens_with_checks)
            checks(&text, page->checks);
        sheet_with_parts(&text, section->sheet, true);
        text.indent = 0;
    }
}
