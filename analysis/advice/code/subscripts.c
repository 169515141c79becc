#include "analysis/advice/code/subscripts.h"

#include "analysis/base/matches.h"

#include <string.h>

static int count_uses(const char *access, const char *index)
{
    g_auto(GStrv) words = g_regex_split_simple("\\W+", access, 0, 0);
    int count = 0;
    for (char **word = words; *word; word++)
        count += g_str_equal(*word, index);
    return count;
}

bool subscripts_use(const char *access, const char *index)
{
    return count_uses(access, index) > 0;
}

/* Where the last group in brackets opens; NULL unless the access ends with one. */
static const char *last_subscripts(const char *access, char open, char close)
{
    const char *at = access + strlen(access);
    if (at == access || at[-1] != close)
        return NULL;
    for (int depth = 0; at-- > access;)
        if ((depth += (*at == close) - (*at == open)) == 0)
            return at;
    return NULL;
}

bool subscripts_run_along(const char *access, const char *index, bool is_fortran)
{
    const char *at = is_fortran ? last_subscripts(access, '(', ')') : last_subscripts(access, '[', ']');
    g_autoptr(GString) term = g_string_new(NULL);
    for (int depth = 0; at && *++at;) {
        bool ends_subscript = depth == 0 && strchr(",])", *at);
        if (ends_subscript || (depth == 0 && strchr("+-", *at))) {
            if (g_str_equal(term->str, index))
                return count_uses(access, index) == 1;
            if (ends_subscript)
                break;
            g_string_truncate(term, 0);
        } else if (!g_ascii_isspace(*at)) {
            depth += !!strchr("[(", *at) - !!strchr("])", *at);
            g_string_append_c(term, *at);
        }
    }
    return false;
}

char **subscripts_summed_variables(const char *line)
{
    return matches_of("(?<![\\w.>%*])([A-Za-z_]\\w*)\\s*(?:[-+]=|=\\s*\\1\\s*[-+])", 0, line);
}

char *subscripts_assigned_variable(const char *line)
{
    g_auto(GStrv) names = matches_of("^\\s*(?:[A-Za-z_]\\w*\\s+)*([A-Za-z_]\\w*)\\s*[-+*/^]?=(?!=)", 0, line);
    return g_strdup(names[0]);
}

char **subscripts_divisors(const char *line)
{
    return matches_of("(?<![/*])/=?\\s*([\\w.]++)(?!\\s*[[(%]|->)", 0, line);
}

unsigned subscripts_constant_trips(const char *line)
{
    g_autoptr(GRegex) regex =
        g_regex_new("(?|\\bfor\\s*\\([^;,]*=\\s*(\\d{1,3})\\s*;\\s*\\w+\\s*(<=?)\\s*(\\d{1,3})\\s*;\\s*(?:"
                    "\\w+\\+\\+|\\+\\+\\w+)\\s*\\)"
                    "|\\bdo\\s+\\w+\\s*=\\s*(\\d{1,3})\\s*(,)\\s*(\\d{1,3})\\s*(?:$|!))",
                    G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!line || !g_regex_match(regex, line, 0, &match))
        return 0;
    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    gint64 trips = g_ascii_strtoll(parts[3], NULL, 10) - g_ascii_strtoll(parts[1], NULL, 10) +
                   !g_str_equal(parts[2], "<");
    return (unsigned)MAX(trips, 0);
}
