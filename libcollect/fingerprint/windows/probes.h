/* Short trace windows outside the schedule, for code that takes time but that windows have seldom seen. A
 * loop with a hundredth of the time can make a fifth of the fetches.
 *
 * Each stalls the threads and ranks that wait for this one, so the whole job shares one small budget. */
#pragma once

#include "libcollect/fingerprint/code/blocks.h"

#define PROBE_REGIONS 1024

struct probes {
    uint64_t spent_ns;
    uint16_t ticks[PROBE_REGIONS]; /* by a hash of where they found the thread */
};

struct probe {
    uint64_t length_ns; /* 0 for none */
    bool skims;
};

/* For each tick outside trace windows, at `pc`. The probe to open. Safe in signal handlers. */
struct probe probes_take(struct probes *probes, const struct thread *thread, const struct blocks *traced,
                         uintptr_t pc);
