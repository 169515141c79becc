/* Finds a sample of lines that suits what the program is doing. Every sample is even along a row, but one in
 * a few lumps the lines of a given column: some columns then hold too few sampled lines, and seem to fit a
 * cache that they overflow. The smallest caches hold only a few sampled lines, so they feel that most. */
#pragma once

#include "libcollect/fingerprint/cache/selection.h"

/* Looks for a sample like `present` that spreads the batch's lines clearly more evenly. Returns whether there
 * is one, and then leaves its seed for line_sample_make() in `*seed`, from which the search also starts. The
 * choice does not look at the hash's offset, so every line keeps the same chance to be sampled. */
bool evenness_find_better(const struct trace_batch *batch, struct line_sample present, uint64_t *seed);
