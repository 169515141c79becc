#include "libcollect/fingerprint/probes.h"

#include "libcollect/fingerprint/schedule.h"
#include "libcollect/fingerprint/state.h"
#include "libcollect/rows.h"
#include "libcollect/segment.h"
#include "profile/ids.h"

#define REGION_BYTES 256

/* Code that has been looked at gets another probe only from this part of the budget. */
#define REPEAT_SHARE 0.75

static unsigned looks_at(const struct blocks *blocks, uintptr_t pc)
{
    unsigned looks = 0;
    for (const struct block *block = blocks->list; block < blocks->list + blocks->count; block++)
        if (pc - block->pc <= block->last_offset && block->looks > looks)
            looks = block->looks;
    return looks;
}

/* Rounded up in some threads and down in others, so that a job of any size spends its budget. */
static uint32_t allowed_probes(const struct thread *thread)
{
    const struct segment *segment = rows_segment();
    double workers = 0, ranks = segment->uses_mpi && segment->size > 1 ? segment->size : 1;
    FOR_EACH_THREAD (each)
        workers += each == thread || (each->alive && each->fingerprint && each->fingerprint->tracer);
    double rounding = (double)(id_mix((uint64_t)segment->rank, (uint64_t)thread->tid) >> 11) * 0x1p-53;
    return (uint32_t)(schedule_probe_budget_ns() / PROBE_NS / (ranks * workers) + rounding);
}

bool probes_take(struct probes *probes, const struct thread *thread, const struct blocks *traced,
                 uintptr_t pc)
{
    /* Code that one tick has found may never run again. From then on, each doubling earns it one more look.
     */
    unsigned ticks = ++probes->ticks[id_mix(0, pc / REGION_BYTES) % PROBE_REGIONS];
    if (ticks < 2 || ticks & (ticks - 1))
        return false;
    unsigned looks = looks_at(traced, pc), earned = ticks < 8 ? 1 : __builtin_ctz(ticks) - 1;
    if (looks >= earned || probes->taken >= (looks ? REPEAT_SHARE : 1) * allowed_probes(thread))
        return false;
    probes->taken++;
    return true;
}
