/* Finds each instruction's nested strides and run lengths in a burst of consecutive accesses. */
#pragma once

#include "libcollect/fingerprint/cache/sources.h"

struct strides;

/* NULL without memory. */
struct strides *strides_create(struct sources *sources);

/* Takes a part from unbundle(). Returns what it cost, in units of one access that follows its stride. */
uint64_t strides_consume(struct strides *strides, const struct selection *selection);

/* Books what the burst showed, and forgets it. */
void strides_end_burst(struct strides *strides);
