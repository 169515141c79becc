/* Follows a rank's resident size for its timeline. Times are CLOCK_MONOTONIC. */
#pragma once

#include "keeper/rank/interval_sums.h"
#include "profile/profile.h"

struct resident_sizes {
    struct interval_sums sums; /* in KiB times milliseconds */
    uint64_t read_ns, bytes;   /* the last reading; 0 bytes if it failed */
};

/* When the next reading is due. */
uint64_t resident_sizes_due_ns(const struct resident_sizes *sizes);
void resident_sizes_note(struct resident_sizes *sizes, uint64_t bytes, uint64_t now_ns);

/* Adds the rows of `timeline_memory`. */
void resident_sizes_report(const struct resident_sizes *sizes, struct run *run, uint64_t rank);
