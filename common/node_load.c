#include "common/node_load.h"

#include <glib.h>
#include <math.h>
#include <unistd.h>

/* The words of the file's first line. Guests' time, which follows, is a part of the user's. */
enum {
    STAT_LABEL,
    STAT_USER,
    STAT_NICE,
    STAT_SYSTEM,
    STAT_IDLE,
    STAT_IO_WAIT,
    STAT_INTERRUPTS,
    STAT_SOFT_INTERRUPTS,
    STAT_STOLEN,
    STAT_WORDS
};

double node_busy_s(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/stat", &text, NULL, NULL) || !g_str_has_prefix(text, "cpu "))
        return NAN;
    char *next = text + strlen("cpu ");
    double ticks = 0;
    for (int word = STAT_USER; word < STAT_WORDS; word++) {
        double value = g_ascii_strtod(next, &next);
        ticks += word == STAT_IDLE || word == STAT_IO_WAIT ? 0 : value;
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}
