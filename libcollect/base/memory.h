/* Memory from the kernel, for code that must not call malloc. Safe in signal handlers; errno is preserved.
 *
 * Under `ulimit -v` or `ulimit -d` even pages that are never touched are taken from what the program may
 * have, so all of spot's together stay within a share of what the program had left. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Zeroed pages that cost nothing until they are touched. NULL if there are none. */
void *memory_map(size_t bytes);
void memory_unmap(void *memory, size_t bytes);

/* The same for what times and MPI figures can do without. It gets only part of the share. `owner` is a name
 * for memory_release(), or NULL. */
void *memory_map_spare(size_t bytes, const void *owner);
void memory_release(const void *owner);

/* What memory_map_spare() could still give. */
size_t memory_spare_bytes(void);

/* Whether the share is enough to time this many threads. */
bool memory_has_room_for(size_t threads);

/* Counts a mapping that was made in another way as spot's, until memory_unmap(). */
void memory_adopt(const void *memory, size_t bytes);

/* Gives back the end of a mapping. */
void memory_shorten(void *memory, size_t bytes);

/* Zeroes whole pages by giving them back. */
void memory_clear(void *memory, size_t bytes);

/* Works the share out from the limits as they are now. False if spot has more than that already. */
bool memory_follow_limits(void);

/* SIZE_MAX without a limit. */
extern _Atomic size_t memory_share_bytes;

size_t memory_taken_bytes(void);

/* Whether spot may be the reason why the limits do not let the program have this much more. False without
 * limits.
 */
bool memory_is_in_the_way(size_t wanted_bytes);

/* The first of spot's mappings that ends above `address`, or one that starts and ends at UINTPTR_MAX. */
struct memory_range {
    uintptr_t low, high;
};
struct memory_range memory_next_range(uintptr_t address);

/* Over spot's mappings, but for the adopted ones. Another thread may be unmapping one. */
uint64_t memory_sum(uint64_t (*measure)(uintptr_t low, size_t bytes));

/* The program has asked for all future mappings to be locked. spot's must not use up its limit for that. */
void memory_avoid_locks(void);

struct memory_use {
    uint64_t mapped_bytes, data_bytes;
};
struct memory_use memory_of_process(void);
