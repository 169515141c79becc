/* Enters call paths into a thread's table `paths`, each only once. */
#pragma once

#include "libcollect/paths/call_list.h"
#include "libcollect/state/thread.h"

/* Starts as zeros. */
struct path_tree {
    uint64_t *known; /* open addressing */
    uint32_t capacity, count;
};

/* The path that extends `base` by `calls`. Once the table is nearly full, it is the longest known start of
 * that path followed by UNKNOWN_CALLS_CODE. */
uint64_t path_tree_add(struct path_tree *tree, struct thread *thread, uint64_t base,
                       const struct call_list *calls);
