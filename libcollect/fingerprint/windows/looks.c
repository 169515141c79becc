#include "libcollect/fingerprint/cache/cache_model.h"
#include "libcollect/fingerprint/windows/drain.h"
#include "libcollect/fingerprint/windows/window_state.h"

/* A look takes about 2 ms. Both lengths are in the thread's own work, so that a shared core changes
 * neither. */
#define LOOK_BATCHES 32
#define SHORT_LOOK_BATCHES 8
#define LOOK_INTERVAL_CPU_NS 48000000

/* Each kind of stretch has its own count of accesses to be divided by. */
static void turn(struct fingerprint *fingerprint, bool skims)
{
    drain_trace(&fingerprint->tracer->buffer, fingerprint->model);
    epochs_book_trace(fingerprint->tracer);
    cache_model_skim(fingerprint->model, skims);
    fingerprint->looks.is_skimming = skims;
}

void looks_begin(struct fingerprint *fingerprint)
{
    struct looks *looks = &fingerprint->looks;
    looks->is_skimming = false;
    looks->batches_left = LOOK_BATCHES;
    looks->next_cpu_ns = fingerprint->accounted_cpu_ns + LOOK_INTERVAL_CPU_NS;
}

void looks_shorten(struct fingerprint *fingerprint)
{
    fingerprint->looks.batches_left = SHORT_LOOK_BATCHES;
}

void looks_count_batch(struct fingerprint *fingerprint)
{
    struct looks *looks = &fingerprint->looks;
    if (looks->may_skim && !looks->is_skimming && --looks->batches_left == 0)
        turn(fingerprint, true);
}

void looks_tick(struct fingerprint *fingerprint)
{
    const struct looks *looks = &fingerprint->looks;
    if (looks->is_skimming && (!looks->may_skim || fingerprint->accounted_cpu_ns >= looks->next_cpu_ns)) {
        turn(fingerprint, false);
        looks_begin(fingerprint);
    }
}
