/* Finds the lines that several threads of a process read, which a shared cache holds only once.
 *
 * One sample of lines serves all threads for the whole run. Each line has the set of its recent readers, so
 * it does not matter whether they ran at the same moment. For each instruction it also has a round: the
 * threads that have read it since one of them last came back. Threads that keep step fill every round. */
#pragma once

#include "libcollect/fingerprint/cache/sources.h"

struct readers;

/* NULL without memory. */
struct readers *readers_create(struct sources *sources);

/* Reads before `window_ms` may have been followed by others that were not seen. */
void readers_consume(struct readers *readers, const struct selection *selection, uint32_t window_ms,
                     uint32_t now_ms);
