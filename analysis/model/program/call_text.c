#include "analysis/model/program/call_text.h"

#include "analysis/base/matches.h"
#include "analysis/model/program/statements.h"

#include <math.h>
#include <string.h>

/* A longer loop is not read. */
#define MOST_READ_LINES 200

#define NUMBER_PATTERN "\\(?\\s*(-?\\s*[0-9]*\\.?[0-9]+|-?[0-9]+\\.)(?:[fFlL]|[dDeE]0|_\\w+)?\\s*\\)?"

static const char *text_of_line(const struct run *run, uint64_t file, uint64_t line)
{
    return stored_line(&(struct stored_source){.run = run, .file = file}, line);
}

static const char *text_at(const struct run *run, uint64_t code)
{
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    const char *text = row ? text_of_line(run, row->file, row->line) : NULL;
    return text ? text : "";
}

char **call_texts(const struct run *run, uint64_t code, const char *function)
{
    g_autofree char *name = g_regex_escape_string(function, -1);
    bool has_suffix = g_str_has_suffix(name, "f") || g_str_has_suffix(name, "l");
    g_autofree char *pattern =
        g_strdup_printf("\\b(%s%s\\s*(\\((?:[^()]++|(?2))*\\)))", name, has_suffix ? "?" : "");
    return matches_of(pattern, G_REGEX_CASELESS, text_at(run, code));
}

static double only_number(const char *pattern, const char *text)
{
    g_auto(GStrv) numbers = matches_of(pattern, G_REGEX_CASELESS, text);
    return g_strv_length(numbers) == 1 ? g_ascii_strtod(numbers[0], NULL) : NAN;
}

double call_text_last_number(const char *call)
{
    return only_number(",\\s*" NUMBER_PATTERN "\\)$", call);
}

double call_text_fortran_exponent(const struct run *run, uint64_t code)
{
    const char *text = text_at(run, code), *power = strstr(text, "**");
    if (!power || strstr(power + 1, "**"))
        return NAN;
    return only_number(
        "\\*\\*\\s*(?|\\(\\s*(-?[0-9.]+)(?:[de]0|_\\w+)?\\s*\\)|([0-9.]++)(?:[de]0|_\\w+)?(?!\\w))", text);
}

/* By an assignment, a step, a declaration, a pointer to it, or as the argument of a Fortran call. */
static bool may_change(const char *text, const char *variable)
{
    g_autofree char *pattern = g_strdup_printf(
        "\\b%1$s\\s*([[(][^=;]*[])]\\s*)?((<<|>>|[-+*/"
        "%%&|^])?=(?!=)|\\+\\+|--|:|\\{)|(\\+\\+|--|&|>>)\\s*%1$s\\b|\\b(call|read)\\b.*\\b%1$s\\b|"
        "\\b(double|float|auto)\\b[^=;]*\\b%1$s\\b",
        variable);
    return g_regex_match_simple(pattern, text, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

/* Whether the text of the loop holds the call, and changes no variable in its arguments. `index` may change
 * on the line `index_line`. */
static bool loop_keeps_arguments(const struct run *run, const char *call, uint64_t loop, const char *index,
                                 uint64_t index_line)
{
    const struct loops_row *row = loop ? FIND_ROW(run, loops, .loop = loop) : NULL;
    const char *arguments = strchr(call, '(');
    if (!row || !row->line || row->last_line - row->line > MOST_READ_LINES || !arguments ||
        g_regex_match_simple("[%&]|->|[\\])]\\.|[a-zA-Z_]\\w*\\.|[(,+*/-]\\s*\\*(?<!\\*\\*)", arguments,
                             G_REGEX_RAW, 0))
        return false;
    g_auto(GStrv) variables = matches_of("(?<![\\w.])([a-z_]\\w*)", G_REGEX_CASELESS, arguments);
    bool holds_call = false;
    for (uint64_t i = 0; i <= row->last_line - row->line; i++) {
        const char *text = text_of_line(run, row->file, row->line + i);
        if (!text)
            return false;
        holds_call |= strstr(text, call) != NULL;
        for (char **variable = variables; *variable; variable++)
            if ((row->line + i != index_line || g_ascii_strcasecmp(*variable, index) != 0) &&
                may_change(text, *variable))
                return false;
    }
    return holds_call;
}

bool call_text_is_invariant(const struct run *run, const char *call, uint64_t loop)
{
    return loop_keeps_arguments(run, call, loop, "", 0) &&
           !g_regex_match_simple("\\(.*\\w\\s*\\(", call, G_REGEX_RAW, 0);
}

char **call_text_steady_arrays(const struct run *run, const char *call, uint64_t outer, uint64_t inner,
                               const char *index)
{
    const struct loops_row *row = FIND_ROW(run, loops, .loop = inner);
    const char *head = row ? text_of_line(run, row->file, row->line) : NULL;
    /* The variable of a range-based loop is data. */
    g_autofree char *name = g_regex_escape_string(index, -1);
    g_autofree char *counts = g_strdup_printf("\\b%s\\s*=\\s*\\d+\\s*[;,]", name);
    return head && g_regex_match_simple(counts, head, G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
                   loop_keeps_arguments(run, call, outer, index, row->line)
               ? matches_of("(?<![\\w.])([a-z_]\\w*)\\s*[[(]", G_REGEX_CASELESS, strchr(call, '('))
               : NULL;
}
