#include "keeper/spare_memory.h"

#include <glib.h>
#include <string.h>
#include <sys/resource.h>

/* Version 1 gives a number near 2^63 for none. */
#define NO_LIMIT_BYTES (UINT64_C(1) << 62)

/* Where each version of cgroups is mounted, and its files. */
struct cgroup_files {
    const char *mount, *limit, *usage;
    const char *idle_cache; /* a label in memory.stat: usage that the kernel gives up at once */
};
static const struct cgroup_files cgroup_v1 = {"/sys/fs/cgroup/memory", "memory.limit_in_bytes",
                                              "memory.usage_in_bytes", "total_inactive_file"};
static const struct cgroup_files cgroup_v2 = {"/sys/fs/cgroup", "memory.max", "memory.current",
                                              "inactive_file"};

static char *read_in(const char *folder, const char *file)
{
    g_autofree char *path = g_strconcat(folder, "/", file, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

/* The number after `label`, or `otherwise`. */
static uint64_t read_labelled(const char *folder, const char *file, const char *label, uint64_t otherwise)
{
    g_autofree char *text = read_in(folder, file);
    char *at = strstr(text, label), *end = NULL;
    uint64_t number = at ? g_ascii_strtoull(at + strlen(label), &end, 10) : 0;
    return at && end != at + strlen(label) ? number : otherwise;
}

static uint64_t room_under(uint64_t limit_bytes, uint64_t used_bytes)
{
    return limit_bytes - MIN(used_bytes, limit_bytes);
}

/* Any cgroup on the way to the top may have the limit. Shortens `path`. */
static void narrow_to_cgroups(struct memory_room *room, const char *root, const struct cgroup_files *files,
                              char *path)
{
    for (;;) {
        g_autofree char *folder = g_strconcat(root, files->mount, path, NULL);
        uint64_t limit_bytes = read_labelled(folder, files->limit, "", UINT64_MAX);
        if (limit_bytes < room->all_bytes) {
            room->all_bytes = limit_bytes;
            room->is_limited = true;
        }
        if (limit_bytes < NO_LIMIT_BYTES) {
            uint64_t used_bytes = read_labelled(folder, files->usage, "", 0);
            uint64_t idle_bytes = read_labelled(folder, "memory.stat", files->idle_cache, 0);
            room->free_bytes =
                MIN(room->free_bytes, room_under(limit_bytes, used_bytes - MIN(idle_bytes, used_bytes)));
        }
        char *slash = strrchr(path, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

static uint64_t room_in_limit(const char *root, int resource, const char *label)
{
    struct rlimit limit = {0};
    getrlimit(resource, &limit);
    return room_under(limit.rlim_cur, read_labelled(root, "proc/self/status", label, 0) * 1024);
}

struct memory_room spare_memory_room(const char *root)
{
    struct memory_room room = {.all_bytes = read_labelled(root, "proc/meminfo", "MemTotal:", 0) * 1024,
                               .free_bytes = read_labelled(root, "proc/meminfo", "MemAvailable:", 0) * 1024};
    g_autofree char *cgroups = read_in(root, "proc/self/cgroup");
    g_auto(GStrv) lines = g_strsplit(cgroups, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, ":", 3); /* number, controllers, path */
        if (g_strv_length(fields) == 3 && (!*fields[1] || strstr(fields[1], "memory")))
            narrow_to_cgroups(&room, root, *fields[1] ? &cgroup_v1 : &cgroup_v2, fields[2]);
    }
    return room;
}

uint64_t spare_memory_bytes(const char *root)
{
    uint64_t bytes = spare_memory_room(root).free_bytes;
    uint64_t address_bytes = room_in_limit(root, RLIMIT_AS, "VmSize:");
    uint64_t data_bytes = room_in_limit(root, RLIMIT_DATA, "VmData:");
    return MIN(bytes, MIN(address_bytes, data_bytes));
}

uint64_t spare_memory_oom_kills(const char *root)
{
    return read_labelled(root, "proc/vmstat", "\noom_kill ", 0);
}
