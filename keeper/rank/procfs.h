/* What /proc says of a process and those above it. What cannot be read is 0, NULL or false. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Wrappers such as shells and numactl stand between a rank and its launcher's daemon. */
#define MAX_WRAPPING_PROCESSES 16

/* One of its files, and the length of that unless `bytes` is NULL. */
char *procfs_read(int pid, const char *file, gsize *bytes);

int procfs_parent(int pid);

/* When it was forked, in clock ticks since boot. */
uint64_t procfs_start_ticks(int pid);

/* The words of its file "cmdline" or "environ". Never NULL. */
GStrv procfs_words(int pid, const char *file);

/* A variable of the environment that it started with. */
char *procfs_variable(int pid, const char *name);

struct procfs_memory {
    uint64_t peak_bytes, resident_bytes;
    uint64_t file_bytes, shared_bytes; /* parts of what is resident */
};
struct procfs_memory procfs_memory(int pid);

/* By a signal, or frozen with its cgroup. */
bool procfs_is_stopped(int pid);

/* Since 1970, when the outermost process began that has passed the preload down to it, and the outermost of
 * its session. An interactive shell is neither. */
uint64_t procfs_script_start_ns(int pid);
uint64_t procfs_job_start_ns(int pid);
