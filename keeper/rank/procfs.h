/* What /proc says of a process and those above it. What cannot be read is 0, NULL or false. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Wrappers such as shells and numactl stand between a rank and its launcher's daemon. */
#define MAX_ANCESTORS 16

int ancestry_parent(int pid);

/* When it was forked, in clock ticks since boot. */
uint64_t ancestry_start_ticks(int pid);

/* The words of its file "cmdline" or "environ". Never NULL. */
GStrv ancestry_words(int pid, const char *file);

/* A variable of the environment that it started with. */
char *ancestry_variable(int pid, const char *name);

/* Since 1970, when the outermost process began that has passed the preload down to it, and the outermost of
 * its session. An interactive shell is neither. */
uint64_t ancestry_script_start_ns(int pid);
uint64_t ancestry_job_start_ns(int pid);
