#include "libcollect/writer/ancestry.h"

#include <string.h>

/* Counted from the field after the command name in /proc/PID/stat. */
#define STAT_PARENT 1
#define STAT_START_TICKS 19

static char *read_proc(int pid, const char *file, gsize *bytes)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, file);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, bytes, NULL);
    return g_steal_pointer(&text);
}

static uint64_t stat_field(int pid, unsigned field)
{
    g_autofree char *text = read_proc(pid, "stat", NULL);
    const char *name_end = text ? strrchr(text, ')') : NULL;
    if (!name_end || !name_end[1])
        return 0;
    g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", -1);
    return field < g_strv_length(fields) ? g_ascii_strtoull(fields[field], NULL, 10) : 0;
}

int ancestry_parent(int pid)
{
    return (int)stat_field(pid, STAT_PARENT);
}

uint64_t ancestry_start_ticks(int pid)
{
    return stat_field(pid, STAT_START_TICKS);
}

GStrv ancestry_words(int pid, const char *file)
{
    gsize bytes = 0;
    g_autofree char *text = read_proc(pid, file, &bytes);
    GPtrArray *words = g_ptr_array_new();
    for (gsize at = 0; text && at < bytes; at += strlen(text + at) + 1)
        g_ptr_array_add(words, g_strdup(text + at));
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

char *ancestry_variable(int pid, const char *name)
{
    g_auto(GStrv) environment = ancestry_words(pid, "environ");
    return g_strdup(g_environ_getenv(environment, name));
}
