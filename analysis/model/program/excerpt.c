#include "analysis/model/program/excerpt.h"

#include "analysis/model/program/statements.h"
#include "analysis/sheet/words.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define EXCERPT_LINES 8
#define STATEMENT_LINES 4
/* Leaves room for the indent of a card within a section. */
#define EXCERPT_COLUMNS 94
#define CODE_MARGIN "    "
#define GAP_MARK "..."
#define TAB_STOP_COLUMNS 8
#define COLUMNS_PER_INDENT 2
/* Of a line that is cut at its start, so much stays in front of the access. */
#define COLUMNS_BEFORE_ACCESS 12

/* What is shown. A line without a number is a gap. */
struct excerpt {
    struct stored_source source;
    uint64_t lines[EXCERPT_LINES];
    size_t count;
    uint64_t underlined; /* 0 if the access was not found */
    const char *access;
};

static const struct loops_row *loop_row(const struct run *run, uint64_t loop)
{
    return loop ? FIND_ROW(run, loops, .loop = loop) : NULL;
}

static bool lies_within(const struct run *run, const struct loops_row *loop, uint64_t outer)
{
    while (loop && loop->loop != outer)
        loop = loop_row(run, loop->parent);
    return loop;
}

/* The deepest loop within `outer` that has code of the line, or else `outer`. */
static const struct loops_row *innermost_loop(const struct stored_source *source, uint64_t outer,
                                              uint64_t line)
{
    const struct loops_row *deepest = loop_row(source->run, outer);
    FOR_EACH_ROW (source->run, codes, code) {
        const struct loops_row *loop =
            code->line == line && code->file == source->file ? loop_row(source->run, code->loop) : NULL;
        if (loop && deepest && loop->depth > deepest->depth && lies_within(source->run, loop, outer))
            deepest = loop;
    }
    return deepest;
}

/* Their lines, outermost first. Those in another file or within the statement are left out. */
static GArray *loop_heads(const struct stored_source *source, uint64_t outer, uint64_t line,
                          struct line_range statement)
{
    GArray *heads = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (const struct loops_row *loop = innermost_loop(source, outer, line); loop;
         loop = loop->loop == outer ? NULL : loop_row(source->run, loop->parent))
        if (loop->file == source->file && stored_line(source, loop->line) &&
            (loop->line < statement.first || loop->line > statement.last) &&
            (!heads->len || loop->line != g_array_index(heads, uint64_t, 0)))
            g_array_prepend_val(heads, loop->line);
    return heads;
}

/* False if there is no room. */
static bool add_entry(struct excerpt *excerpt, uint64_t line)
{
    if (excerpt->count + (excerpt->underlined != 0) == EXCERPT_LINES)
        return false;
    excerpt->lines[excerpt->count++] = line;
    return true;
}

/* Adds what stands for the lines that it passes over, too: one takes no more room than a mark would. */
static bool add_line(struct excerpt *excerpt, uint64_t line)
{
    uint64_t previous = excerpt->count ? excerpt->lines[excerpt->count - 1] : line - 1, passed = 0, last = 0;
    for (uint64_t between = previous + 1; between < line && passed < 2; between++) {
        const char *text = stored_line(&excerpt->source, between);
        if (!text || text[strspn(text, " \t{")]) {
            passed++;
            last = text ? between : 0;
        }
    }
    if ((passed || line < previous) && !add_entry(excerpt, passed == 1 ? last : 0))
        return false;
    return add_entry(excerpt, line);
}

static bool choose_lines(struct excerpt *excerpt, const GArray *heads, struct line_range statement)
{
    bool fits = true;
    excerpt->count = 0;
    for (guint i = 0; fits && i < heads->len; i++)
        fits = add_line(excerpt, g_array_index(heads, uint64_t, i));
    for (uint64_t line = statement.first; fits && line <= statement.last; line++)
        fits = add_line(excerpt, line);
    return fits;
}

/* Without its indent. */
static char *shown_text(const struct excerpt *excerpt, uint64_t line)
{
    return g_strstrip(words_clean(stored_line(&excerpt->source, line), false));
}

static bool has_access(const struct excerpt *excerpt, uint64_t line)
{
    g_autofree char *text = shown_text(excerpt, line);
    size_t length;
    return excerpt->access && statement_find(&excerpt->source, text, excerpt->access, &length);
}

/* The line nearest to the marked one that has the access, or 0. */
static uint64_t line_with_access(const struct excerpt *excerpt, uint64_t marked, struct line_range statement)
{
    for (uint64_t distance = 0; distance <= statement.last - statement.first; distance++) {
        if (distance <= marked - statement.first && has_access(excerpt, marked - distance))
            return marked - distance;
        if (distance <= statement.last - marked && has_access(excerpt, marked + distance))
            return marked + distance;
    }
    return 0;
}

static size_t indent_columns(const char *text)
{
    size_t columns = 0;
    for (; *text == ' ' || *text == '\t'; text++)
        columns += *text == ' ' ? 1 : TAB_STOP_COLUMNS - columns % TAB_STOP_COLUMNS;
    return columns;
}

/* Counts the lesser indents among the lines, so that deep code takes no more room than shallow code. */
static int indent_level(const struct excerpt *excerpt, uint64_t line)
{
    g_autoptr(GHashTable) lesser = g_hash_table_new(NULL, NULL);
    size_t own = indent_columns(stored_line(&excerpt->source, line));
    for (size_t i = 0; i < excerpt->count; i++) {
        const char *text = stored_line(&excerpt->source, excerpt->lines[i]);
        if (text && indent_columns(text) < own)
            g_hash_table_add(lesser, GSIZE_TO_POINTER(indent_columns(text)));
    }
    return (int)g_hash_table_size(lesser);
}

/* `margin` columns of the line have been written. */
static void write_underlined(GString *out, const struct excerpt *excerpt, const char *text, size_t margin)
{
    size_t length, room = EXCERPT_COLUMNS - margin, mark = strlen(GAP_MARK);
    const char *start = statement_find(&excerpt->source, text, excerpt->access, &length);
    g_autofree char *whole_front = g_strndup(text, start - text), *access = g_strndup(start, length);
    bool is_in_sight =
        words_width(text) <= room || words_width(whole_front) + words_width(access) + mark <= room;
    size_t front_room = MAX(COLUMNS_BEFORE_ACCESS, room - MIN(room, words_width(start)));
    g_autofree char *front = words_cut(whole_front, is_in_sight ? room : front_room, true);
    g_autofree char *rest = words_cut(start, room - words_width(front), false);
    g_autofree char *underline = g_strnfill(MIN(words_width(access), words_width(rest)), '^');
    g_string_append_printf(out, "%s%s\n%*s%s\n", front, rest, (int)(margin + words_width(front)), "",
                           underline);
}

static char *write_excerpt(const struct excerpt *excerpt)
{
    GString *out = g_string_new(NULL);
    int digits = 0;
    for (size_t i = 0; i < excerpt->count; i++)
        digits = MAX(digits, snprintf(NULL, 0, "%" PRIu64, excerpt->lines[i]));
    for (size_t i = 0; i < excerpt->count; i++) {
        uint64_t line = excerpt->lines[i];
        size_t start = out->len;
        int indent = COLUMNS_PER_INDENT * (1 + indent_level(excerpt, line ? line : excerpt->lines[i + 1]));
        if (!line) {
            g_string_append_printf(out, CODE_MARGIN "%*s" GAP_MARK "\n", digits + indent, "");
            continue;
        }
        g_string_append_printf(out, CODE_MARGIN "%*" PRIu64 "%*s", digits, line, indent, "");
        g_autofree char *text = shown_text(excerpt, line);
        g_autofree char *cut = words_cut(text, EXCERPT_COLUMNS - (out->len - start), false);
        if (line == excerpt->underlined)
            write_underlined(out, excerpt, text, out->len - start);
        else
            g_string_append_printf(out, "%s\n", cut);
    }
    return g_string_free(out, FALSE);
}

char *excerpt_text(struct report *report, uint64_t outer_loop, const char *file, unsigned line,
                   const char *access)
{
    struct excerpt excerpt = {.source = stored_source_of(report->run, file), .access = access};
    if (!stored_line(&excerpt.source, line))
        return NULL;
    struct line_range statement = statement_around(&excerpt.source, line);
    excerpt.underlined = line_with_access(&excerpt, line, statement);
    uint64_t centre = excerpt.underlined ? excerpt.underlined : line;
    if (centre - statement.first >= STATEMENT_LINES)
        statement.first = centre - (STATEMENT_LINES - 1);
    statement.last = MIN(statement.last, statement.first + STATEMENT_LINES - 1);

    /* The outermost and the innermost loop stay longest. */
    g_autoptr(GArray) heads = loop_heads(&excerpt.source, outer_loop, line, statement);
    while (!choose_lines(&excerpt, heads, statement))
        g_array_remove_index(heads, heads->len > 2);
    return write_excerpt(&excerpt);
}
