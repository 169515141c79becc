/* Small models of what sampled lines cannot show: cache sets, longer lines, a stride prefetcher and TLBs.
 * They see every access, and so run only in bursts. Their state carries over from one burst to the next,
 * which is a better guess at the truth than an empty one. */
#pragma once

#include "libcollect/fingerprint/cache/sources.h"

struct hardware;

/* NULL without memory. */
struct hardware *hardware_create(struct sources *sources);

/* Takes a part from unbundle(), and adds to the table `patterns`. */
void hardware_consume(struct hardware *hardware, const struct selection *selection);
