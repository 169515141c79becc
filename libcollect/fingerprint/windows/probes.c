#include "libcollect/fingerprint/windows/probes.h"

#include "libcollect/fingerprint/windows/schedule.h"
#include "libcollect/fingerprint/windows/window_state.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

#define REGION_BYTES 256

/* The first probe of some code is a close look. Later ones skim, to get past the planes that a stencil
 * reuses. They leave a part of the budget to code that is still to come. */
#define LOOK_NS 1250000
#define SKIM_NS 3750000
#define SKIM_BUDGET_SHARE 0.8

static unsigned stretches_at(const struct blocks *blocks, uintptr_t pc, bool skims)
{
    unsigned most = 0;
    for (const struct code_block *block = blocks->list; block < blocks->list + blocks->count; block++)
        if (pc - block->pc <= block->last_offset && block->stretches[skims] > most)
            most = block->stretches[skims];
    return most;
}

/* Rounded up in some threads and down in others, so that a job of any size spends its budget. */
static bool can_afford(const struct probes *probes, const struct thread *thread, struct probe probe)
{
    const struct segment *segment = rows_segment();
    double workers = 0, ranks = segment->uses_mpi && segment->size > 1 ? segment->size : 1;
    FOR_EACH_THREAD (each)
        workers += each == thread || (each->alive && each->fingerprint && each->fingerprint->tracer);
    double rounding = (double)(id_mix((uint64_t)segment->rank, (uint64_t)thread->tid) >> 11) * 0x1p-53;
    double budget_ns = (probe.skims ? SKIM_BUDGET_SHARE : 1) * schedule_probe_budget_ns() / (ranks * workers);
    return (double)probes->spent_ns + (1 - rounding) * (double)probe.length_ns <= budget_ns;
}

struct probe probes_take(struct probes *probes, const struct thread *thread, const struct blocks *traced,
                         uintptr_t pc)
{
    /* Code that one tick has found may never run again. Later checks get rarer, as each reads all blocks. */
    unsigned ticks = ++probes->ticks[id_mix(0, pc / REGION_BYTES) % PROBE_REGIONS];
    if (ticks < 2 || ticks & (ticks - 1))
        return (struct probe){0};
    /* It has earned one skim at 8 ticks, two at 32, and so on. */
    unsigned earned_skims = (__builtin_ctz(ticks) - 1) / 2;
    struct probe probe = {0};
    if (!stretches_at(traced, pc, false))
        probe = (struct probe){LOOK_NS, false};
    else if (earned_skims && stretches_at(traced, pc, true) < earned_skims)
        probe = (struct probe){SKIM_NS, true};
    if (!probe.length_ns || !can_afford(probes, thread, probe))
        return (struct probe){0};
    probes->spent_ns += probe.length_ns;
    return probe;
}
