#include "analysis/base/arguments.h"

#include <string.h>

/* No text in UTF-8 has this byte. */
#define OWN_BREAK "\xff"

char *arguments_format(const char *format, va_list arguments)
{
    g_autofree char *marked = g_strdelimit(g_strdup(format), "\n", *OWN_BREAK);
    char *text = g_strdelimit(g_strdup_vprintf(marked, arguments), "\n", ' ');
    return strchr(format, '\n') ? g_strdelimit(text, OWN_BREAK, '\n') : text;
}
