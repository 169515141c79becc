/* How much more memory the keeper could take without endangering itself or the job. */
#pragma once

#include <stdint.h>

/* The least that the node, its cgroups and its own limits leave; 0 if the node's is unknown. `root` comes
 * before /proc and /sys. */
uint64_t spare_memory_bytes(const char *root);
