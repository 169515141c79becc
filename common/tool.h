/* What all of spot's commands do alike. Needs GLib alone. */
#pragma once

#include <glib.h>

/* Names the command, and makes it end with status 1 if what it printed on standard output is lost. A file
 * that passes `ulimit -f` then fails to be written, and does not kill it. */
void tool_start(const char *name);

/* `text` as one line of UTF-8 with a question mark for whatever a terminal could act on. */
char *tool_printable(const char *text);

/* Prints the command's name and a printable `line` on standard error. */
void tool_say(const char *line);
