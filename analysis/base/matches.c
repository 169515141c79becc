#include "analysis/base/matches.h"

char **matches_of(const char *pattern, GRegexCompileFlags flags, const char *text)
{
    GPtrArray *found = g_ptr_array_new();
    g_autoptr(GRegex) regex = g_regex_new(pattern, flags | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (regex && text)
        for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
             g_match_info_next(match, NULL))
            g_ptr_array_add(found, g_match_info_fetch(match, 1));
    g_ptr_array_add(found, NULL);
    return (char **)g_ptr_array_free(found, FALSE);
}
