/* A trace window takes turns between close looks, in which all models run, and skimming, which feeds only the
 * caches from 512 KiB on. Those need long windows, and skimming gets over twice as far in the same time.
 *
 * All of these need the fingerprint's lock. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct fingerprint;

struct looks {
    bool may_skim, is_skimming;
    uint32_t batches_left; /* of the close look */
    uint64_t next_cpu_ns;  /* when the next is due */
};

/* A window starts with a close look. */
void looks_begin(struct fingerprint *fingerprint);

/* For a window that is there to skim: the look that it began with ends soon. */
void looks_shorten(struct fingerprint *fingerprint);

/* After each full batch of an open trace window. */
void looks_count_batch(struct fingerprint *fingerprint);

/* For each tick in a trace window. */
void looks_tick(struct fingerprint *fingerprint);
