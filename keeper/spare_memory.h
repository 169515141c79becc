/* How much more memory there is for the job and its keepers. `root` comes before /proc and /sys. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The least that the node and the keeper's cgroups have and leave; 0 if the node's is unknown. */
struct memory_room {
    uint64_t all_bytes, free_bytes;
    bool is_limited; /* `all_bytes` is a cgroup's limit */
};
struct memory_room spare_memory_room(const char *root);

/* What the keeper could take, within its own limits too, without endangering itself or the job. */
uint64_t spare_memory_bytes(const char *root);

/* The processes that the kernel has killed for want of memory since the node started. */
uint64_t spare_memory_oom_kills(const char *root);
