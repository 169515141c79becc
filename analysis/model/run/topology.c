/* hwloc trusts its XML, and crashes on some that lacks an attribute. So a child process tries it first. */
#include "analysis/model/run/topology.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Both are far more than the largest machine needs. */
#define MAX_XML_BYTES (16 << 20)
#define MAX_LOAD_CPU_S 5

static hwloc_topology_t load(const char *xml)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return NULL;
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_WHOLE_SYSTEM);
    if (hwloc_topology_set_xmlbuffer(topology, xml, (int)strlen(xml) + 1) == 0 &&
        hwloc_topology_load(topology) == 0)
        return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

/* The verdict comes through a pipe, since a parent that ignores SIGCHLD gets no exit status. */
static bool loads_in_child(const char *xml)
{
    int ends[2];
    if (pipe(ends) != 0)
        return false;
    bool is_sound = false;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        setrlimit(RLIMIT_CPU, &(struct rlimit){MAX_LOAD_CPU_S, MAX_LOAD_CPU_S});
        /* A sanitizer or fuzzer would report the crash as spot's. */
        signal(SIGSEGV, SIG_DFL);
        signal(SIGABRT, SIG_DFL);
        dup2(ends[0], STDERR_FILENO);
        hwloc_topology_t topology = load(xml);
        is_sound = topology && hwloc_bitmap_weight(hwloc_topology_get_topology_cpuset(topology)) > 0;
        if (is_sound)
            hwloc_topology_check(topology);
        _exit(write(ends[1], &is_sound, sizeof is_sound) < 0);
    }
    close(ends[1]);
    bool has_answer = read(ends[0], &is_sound, sizeof is_sound) == sizeof is_sound;
    close(ends[0]);
    if (child > 0)
        waitpid(child, NULL, 0);
    return has_answer && is_sound;
}

hwloc_topology_t topology_from_xml(const char *xml)
{
    /* Plugins would load GPU drivers, and libxml2, which follows references to other files. */
    g_setenv("HWLOC_PLUGINS_PATH", "", TRUE);
    g_setenv("HWLOC_LIBXML", "0", TRUE);
    g_setenv("HWLOC_HIDE_ERRORS", "2", TRUE);
    return *xml && strlen(xml) <= MAX_XML_BYTES && loads_in_child(xml) ? load(xml) : NULL;
}
