#include "keeper/rank/procfs.h"

#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Counted from the field after the command name in /proc/PID/stat. */
#define STAT_PARENT 1
#define STAT_SESSION 3
#define STAT_TERMINAL 4
#define STAT_START_TICKS 19
#define STAT_IGNORED_SIGNALS 30

char *procfs_read(int pid, const char *file, gsize *bytes)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", pid, file);
    g_autofree char *text = NULL;
    g_file_get_contents(path, &text, bytes, NULL);
    return g_steal_pointer(&text);
}

static uint64_t stat_field(int pid, unsigned field)
{
    g_autofree char *text = procfs_read(pid, "stat", NULL);
    const char *name_end = text ? strrchr(text, ')') : NULL;
    if (!name_end || !name_end[1])
        return 0;
    g_auto(GStrv) fields = g_strsplit(name_end + 2, " ", -1);
    return field < g_strv_length(fields) ? g_ascii_strtoull(fields[field], NULL, 10) : 0;
}

int procfs_parent(int pid)
{
    return (int)stat_field(pid, STAT_PARENT);
}

uint64_t procfs_start_ticks(int pid)
{
    return stat_field(pid, STAT_START_TICKS);
}

GStrv procfs_words(int pid, const char *file)
{
    gsize bytes = 0;
    g_autofree char *text = procfs_read(pid, file, &bytes);
    GPtrArray *words = g_ptr_array_new();
    for (gsize at = 0; text && at < bytes; at += strlen(text + at) + 1)
        g_ptr_array_add(words, g_strdup(text + at));
    g_ptr_array_add(words, NULL);
    return (GStrv)g_ptr_array_free(words, FALSE);
}

char *procfs_variable(int pid, const char *name)
{
    g_auto(GStrv) environment = procfs_words(pid, "environ");
    return g_strdup(g_environ_getenv(environment, name));
}

static uint64_t bytes_after(const char *status, const char *label)
{
    const char *line = status ? strstr(status, label) : NULL;
    return line ? g_ascii_strtoull(line + strlen(label), NULL, 10) * 1024 : 0;
}

struct procfs_memory procfs_memory(int pid)
{
    g_autofree char *status = procfs_read(pid, "status", NULL);
    return (struct procfs_memory){bytes_after(status, "\nVmHWM:"), bytes_after(status, "\nVmRSS:"),
                                  bytes_after(status, "\nRssFile:"), bytes_after(status, "\nRssShmem:")};
}

static char *read_of_main_thread(int pid, const char *file)
{
    g_autofree char *path = g_strdup_printf("task/%d/%s", pid, file);
    return procfs_read(pid, path, NULL);
}

/* A frozen process looks asleep, but for the kernel function that it waits in. */
bool procfs_is_stopped(int pid)
{
    g_autofree char *status = read_of_main_thread(pid, "stat");
    const char *state = status ? strrchr(status, ')') : NULL;
    if (!state || g_str_has_prefix(state, ") R"))
        return false;
    if (g_str_has_prefix(state, ") T"))
        return true;
    g_autofree char *function = read_of_main_thread(pid, "wchan");
    return function && (strstr(function, "do_freezer_trap") || strstr(function, "refrigerator"));
}

/* A shell with job control. Each command that is typed there is a job of its own. */
static bool is_interactive(int pid)
{
    return stat_field(pid, STAT_TERMINAL) && stat_field(pid, STAT_IGNORED_SIGNALS) >> (SIGTSTP - 1) & 1;
}

static bool passes_preload(int parent, int child G_GNUC_UNUSED)
{
    g_autofree char *preload = procfs_variable(parent, "LD_PRELOAD");
    return preload && strstr(preload, "libspot");
}

static bool shares_session(int parent, int child)
{
    return stat_field(parent, STAT_SESSION) == stat_field(child, STAT_SESSION);
}

static uint64_t outermost_start_ns(int pid, bool (*belongs)(int parent, int child))
{
    for (int i = 0; i < MAX_WRAPPING_PROCESSES; i++) {
        int parent = procfs_parent(pid);
        if (parent <= 0 || !belongs(parent, pid) || is_interactive(parent))
            break;
        pid = parent;
    }
    struct timespec since_boot;
    uint64_t ticks = procfs_start_ticks(pid);
    if (!ticks || clock_gettime(CLOCK_BOOTTIME, &since_boot) != 0)
        return 0;
    uint64_t boot_ns = g_get_real_time() * 1000 - (since_boot.tv_sec * 1000000000 + since_boot.tv_nsec);
    return boot_ns + ticks * (1000000000 / sysconf(_SC_CLK_TCK));
}

uint64_t procfs_script_start_ns(int pid)
{
    return outermost_start_ns(pid, passes_preload);
}

uint64_t procfs_job_start_ns(int pid)
{
    return outermost_start_ns(pid, shares_session);
}
