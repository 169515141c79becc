#include "analysis/model/program/statements.h"

#include <string.h>

/* Bounds the search where punctuation misleads. */
#define FURTHEST_CONTINUATION_LINES 12
/* In fixed form, a mark in this column continues the line before. */
#define CONTINUATION_COLUMN 6

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

struct stored_source stored_source_of(const struct run *run, const char *path)
{
    path = path ? path : "";
    return (struct stored_source){run, text_id(path, strlen(path)),
                                  matches("(?i)\\.f(or|tn|pp|\\d\\d)?$", path),
                                  matches("(?i)\\.f(or|tn|77)?$", path)};
}

const char *stored_line(const struct stored_source *source, uint64_t line)
{
    const struct source_lines_row *row =
        FIND_ROW(source->run, source_lines, .file = source->file, .line = line);
    return row && line ? run_text(source->run, row->text) : NULL;
}

static size_t length_before_comment(const struct stored_source *source, const char *text)
{
    const char *comment = strstr(text, source->is_fortran ? "!" : "//");
    size_t length = comment ? (size_t)(comment - text) : strlen(text);
    const char *block = source->is_fortran ? NULL : g_strrstr_len(text, (gssize)length, "/*");
    const char *end = block ? strstr(block, "*/") : NULL;
    return block && (!end || !end[2 + strspn(end + 2, " \t")]) ? (size_t)(block - text) : length;
}

static char *code_of(const struct stored_source *source, const char *text)
{
    return g_strstrip(g_strndup(text, length_before_comment(source, text)));
}

static bool leaves_bracket_open(const char *code)
{
    int depth = 0;
    for (; *code; code++)
        depth += (*code == '(') - (*code == ')');
    return depth > 0;
}

/* Whether the next line belongs to the same statement. */
static bool is_continued(const struct stored_source *source, uint64_t line)
{
    const char *text = stored_line(source, line), *next = stored_line(source, line + 1);
    if (!text || !next)
        return false;
    g_autofree char *code = code_of(source, text);
    if (source->is_fixed_form && strspn(next, " ") == CONTINUATION_COLUMN - 1)
        return !strchr("0\t", next[CONTINUATION_COLUMN - 1]);
    if (source->is_fortran)
        return g_str_has_suffix(code, "&");
    if (!*code || matches("^#|[{}]$|\\*/$", code))
        return false;
    return leaves_bracket_open(code) ||
           !matches(";$|^(case\\b.*|\\w+):$|\\b(else|do)$|^(}?\\s*else\\s+)?(for|if|while)\\b.*\\)$", code);
}

struct line_range statement_around(const struct stored_source *source, uint64_t line)
{
    struct line_range range = {line, line};
    while (line - range.first < FURTHEST_CONTINUATION_LINES && is_continued(source, range.first - 1))
        range.first--;
    while (range.last - line < FURTHEST_CONTINUATION_LINES && is_continued(source, range.last))
        range.last++;
    return range;
}

static bool is_name_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || (unsigned char)letter >= 0x80;
}

/* NULL unless `text` starts with it. */
static const char *end_of_expression(const char *text, const char *expression, bool ignores_case)
{
    for (; *expression; expression++) {
        if (*expression == ' ')
            continue;
        text += strspn(text, " ");
        if (*text != *expression && !(ignores_case && g_ascii_tolower(*text) == g_ascii_tolower(*expression)))
            return NULL;
        text++;
    }
    return text;
}

const char *statement_find(const struct stored_source *source, const char *text, const char *expression,
                           size_t *length)
{
    const char *comment = text + length_before_comment(source, text);
    for (const char *at = text; at < comment; at = g_utf8_next_char(at)) {
        if (*at == ' ' || (at > text && is_name_letter(at[-1]) && is_name_letter(*at)))
            continue;
        const char *end = end_of_expression(at, expression, source->is_fortran);
        if (end && end > at && !(is_name_letter(end[-1]) && is_name_letter(*end))) {
            *length = end - at;
            return at;
        }
    }
    return NULL;
}
