/* For other tools' formats that have one record on each line. */
#pragma once

#include <glib.h>
#include <string.h>

/* Appends `text` with a space for each control character and each of `separators`. */
static inline void append_on_one_line(GString *out, const char *text, const char *separators)
{
    for (; *text; text = g_utf8_next_char(text)) {
        gunichar letter = g_utf8_get_char(text);
        g_string_append_unichar(
            out, g_unichar_iscntrl(letter) || g_unichar_type(letter) == G_UNICODE_LINE_SEPARATOR ||
                         g_unichar_type(letter) == G_UNICODE_PARAGRAPH_SEPARATOR || strchr(separators, *text)
                     ? ' '
                     : letter);
    }
}
