/* Measures how far apart the instructions of a loop are in one trip. With the strides, that tells which trips
 * meet at one element, however long that takes. */
#pragma once

#include "libcollect/fingerprint/cache/sources.h"

/* Adds one trip of a part from unbundle() to the table `gaps`, if a loop runs at the place that `random`
 * picks. Returns the rows that it looked up. */
unsigned trip_gaps_sample(struct sources *sources, const struct selection *selection, uint64_t random);
