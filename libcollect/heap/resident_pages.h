/* How much of a range is in memory, by asking the kernel. It touches nothing and takes no descriptor. One
 * thread at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* For each new segment. */
void resident_pages_start(void);

/* False under a seccomp filter, until the keeper has tried the question. If that has failed, or once
 * resident_pages_stop_waiting() is called, all of a range counts as resident. */
bool resident_pages_can_answer(void);
void resident_pages_stop_waiting(void);

/* From a sample beyond this size. Takes about 1 ms for a GiB that is in memory. */
#define EXACT_RESIDENT_BYTES (UINT64_C(64) << 30)
uint64_t resident_pages_bytes(uintptr_t start, size_t bytes);

/* In a few microseconds, and so from a sample beyond this size. */
#define EXACT_GLANCE_BYTES (4U << 20)
uint64_t resident_pages_glance(uintptr_t start, size_t bytes);

/* For spot's own memory, and for a stack that is mapped only from some point up. 0 if the kernel cannot be
 * asked. */
uint64_t resident_pages_of_own(uintptr_t start, size_t bytes);
uint64_t resident_pages_of_stack(uintptr_t low, uintptr_t high);
