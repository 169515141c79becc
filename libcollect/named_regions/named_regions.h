/* The regions that a program names, as opposed to OpenMP's. Each thread has a stack of its own.
 *
 * These calls do nothing in a thread that is not being profiled. They keep no pointer to `name`, take no lock
 * and preserve errno. In a signal handler they do nothing if it has interrupted one of them. */
#pragma once

#include "libcollect/state/thread.h"

/* The length of a name that ends only at its NUL. */
#define NAME_ENDS_AT_NUL SIZE_MAX

/* `name` ends at a NUL or after `length` bytes, and NULL is the empty name. */
void named_regions_begin(enum named_region_kind kind, const char *name, size_t length);

/* Ends the innermost open region of this kind and name, and cuts short those within it. If there is none, it
 * only notes that. Kokkos gives no name at an end, so for its kinds the name is not compared. */
void named_regions_end(enum named_region_kind kind, const char *name, size_t length);

/* The innermost one that the thread is in, its inherited one included, or NULL. */
struct named_region *named_regions_innermost(const struct thread *thread);
