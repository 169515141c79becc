/* What a regular expression picks out of source text, which need not be UTF-8. */
#pragma once

#include <glib.h>

/* The first group of every match, ending with NULL. `text` may be NULL. Free them with g_strfreev. */
char **matches_of(const char *pattern, GRegexCompileFlags flags, const char *text);
