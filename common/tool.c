#include "common/tool.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A reader that has seen enough, as head does, is no failure. */
static void flush_standard_output(void)
{
    if ((fflush(stdout) == 0 && !ferror(stdout)) || errno == EPIPE)
        return;
    fprintf(stderr, "%s: standard output: %s\n", g_get_prgname(), g_strerror(errno));
    _exit(1);
}

void tool_start(const char *name)
{
    if (g_strcmp0(g_get_prgname(), name) == 0)
        return;
    g_set_prgname(name);
    signal(SIGXFSZ, SIG_IGN);
    atexit(flush_standard_output);
}

char *tool_printable(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *shown = g_string_new(NULL);
    for (const char *next = valid; *next; next = g_utf8_next_char(next)) {
        gunichar letter = g_utf8_get_char(next);
        GUnicodeType type = g_unichar_type(letter);
        gboolean acts = type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT ||
                        type == G_UNICODE_LINE_SEPARATOR || type == G_UNICODE_PARAGRAPH_SEPARATOR;
        g_string_append_unichar(shown, acts ? '?' : letter);
    }
    return g_string_free(shown, FALSE);
}

void tool_say(const char *line)
{
    g_autofree char *shown = tool_printable(line);
    fprintf(stderr, "%s: %s\n", g_get_prgname(), shown);
}
