/* Remembers which instructions last wrote and read some recent addresses of a burst, and so finds the loads
 * and stores that must keep their order. It forgets at random, so it misses many that lie far apart. */
#pragma once

#include "libcollect/fingerprint/cache/sources.h"

struct shadow;

/* NULL without memory. */
struct shadow *shadow_create(struct sources *sources);

/* Takes note of a batch outside its bursts. Returns whether that is in code which has run for long without
 * one, and with `only_first` has never had any. */
bool shadow_wants_burst(struct shadow *shadow, const struct trace_batch *batch, bool only_first);

/* Takes a part from unbundle(). Returns the addresses that it looked up: several for a vector. */
uint64_t shadow_consume(struct shadow *shadow, const struct selection *selection);

/* Adds what the burst showed to the table `dependences`, and forgets it. */
void shadow_end_burst(struct shadow *shadow);
