#include "symbols/binary/source_text.h"

#include <string.h>
#include <sys/stat.h>

#define MAX_SOURCE_LINE_BYTES 500
#define MAX_FILE_BYTES (64 << 20)
/* Any word in capitals that takes arguments may be a macro. */
#define MACRO_CALL "\\b[A-Z][A-Z_0-9]+\\s*\\("

GPtrArray *source_text_read(const char *path)
{
    GPtrArray *lines = g_ptr_array_new_with_free_func(g_free);
    struct stat status;
    g_autofree char *text = NULL;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size <= MAX_FILE_BYTES)
        g_file_get_contents(path, &text, NULL, NULL);
    for (char *rest = text, *line; rest && *rest && (line = strsep(&rest, "\n"));)
        g_ptr_array_add(lines, g_strchomp(g_strndup(line, MIN(strlen(line), MAX_SOURCE_LINE_BYTES))));
    return lines;
}

static bool is_in_identifier(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_';
}

static bool has_word(const char *text, const char *word, size_t length)
{
    for (const char *at = text; *at; at++)
        if ((at == text || !is_in_identifier(at[-1])) && g_ascii_strncasecmp(at, word, length) == 0 &&
            !is_in_identifier(at[length]))
            return true;
    return false;
}

/* Fortran compilers give one line for all names of a statement. Fixed form marks the sixth column. */
static bool goes_on(const GPtrArray *lines, unsigned line)
{
    if (!line || line >= lines->len)
        return false;
    const char *text = lines->pdata[line - 1], *next = lines->pdata[line];
    const char *mark = strrchr(text, '&');
    return (mark && strchr("!", mark[1 + strspn(mark + 1, " ")])) || (strspn(next, " ") == 5 && next[5]);
}

bool source_text_has_name(const GPtrArray *lines, unsigned line, const char *name)
{
    size_t length = 0;
    while (is_in_identifier(name[length]))
        length++;
    while (goes_on(lines, line - 1))
        line--;
    for (; line && line <= lines->len; line = goes_on(lines, line) ? line + 1 : 0)
        if (has_word(lines->pdata[line - 1], name, length))
            return true;
    return false;
}

bool source_text_has_macro(const GPtrArray *lines, unsigned line)
{
    return line && line <= lines->len &&
           g_regex_match_simple(MACRO_CALL, lines->pdata[line - 1], G_REGEX_RAW, 0);
}

enum statement {
    STATEMENT_OTHER,
    STATEMENT_DO,
    STATEMENT_END_DO,
    STATEMENT_PROCEDURE
};

/* `*label` is the line's own label or, for a `do`, that of the statement which ends it; else 0. */
static enum statement classify(const char *line, size_t *label)
{
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("^\\s*(\\d*)\\s*(?:(?:\\w+\\s*:\\s*)?(do)(?:\\s*(\\d+)[\\s,]|\\s+[a-z]|\\s*(?:!"
                              "|$))|(end\\s*do\\b)|"
                              "((?:end\\s*)?(?:subroutine|function|program)\\s+\\w|end\\s*$))?",
                              G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(pattern, line, 0, &match);
    int groups = g_match_info_get_match_count(match);
    enum statement statement = groups <= 2   ? STATEMENT_OTHER
                               : groups <= 4 ? STATEMENT_DO
                               : groups == 5 ? STATEMENT_END_DO
                                             : STATEMENT_PROCEDURE;
    g_autofree char *digits = g_match_info_fetch(match, statement == STATEMENT_DO ? 3 : 1);
    *label = digits ? g_ascii_strtoull(digits, NULL, 10) : 0;
    return statement;
}

unsigned source_text_open_do(const GPtrArray *lines, unsigned line)
{
    g_autoptr(GHashTable) passed = g_hash_table_new(NULL, NULL); /* label to the statement that bears it */
    unsigned closed = 0;
    for (unsigned at = line <= lines->len ? line : 0; at; at--) {
        size_t label;
        enum statement statement = classify(lines->pdata[at - 1], &label);
        void *bearer;
        if (statement == STATEMENT_PROCEDURE)
            break;
        if (statement != STATEMENT_DO) {
            closed += at != line && statement == STATEMENT_END_DO;
            if (label && at != line)
                g_hash_table_insert(passed, GSIZE_TO_POINTER(label), GINT_TO_POINTER(statement));
        } else if (g_hash_table_lookup_extended(passed, GSIZE_TO_POINTER(label), NULL, &bearer))
            closed -= closed && GPOINTER_TO_INT(bearer) == STATEMENT_END_DO;
        else if (label || !closed--)
            return at;
    }
    return 0;
}

bool source_text_lacks_loop(const GPtrArray *lines, unsigned first, unsigned last)
{
    static GRegex *pattern;
    if (!pattern)
        pattern = g_regex_new("\\b(?:for|while|do|goto|(?i:\\w*(?:each|loop)\\w*))\\b|" MACRO_CALL,
                              G_REGEX_RAW, 0, NULL);
    if (!first || first > last || last > lines->len)
        return false;
    for (unsigned line = first; line <= last; line++)
        if (g_regex_match(pattern, lines->pdata[line - 1], 0, NULL))
            return false;
    return true;
}

unsigned source_text_for_after_pragma(const GPtrArray *lines, unsigned line)
{
    bool is_continued = false;
    for (unsigned at = line; at && at <= lines->len; at++) {
        const char *text = lines->pdata[at - 1];
        text += strspn(text, " \t");
        if (*text != '#' && !is_continued)
            return at > line && g_str_has_prefix(text, "for") ? at : 0;
        is_continued = g_str_has_suffix(text, "\\");
    }
    return 0;
}
