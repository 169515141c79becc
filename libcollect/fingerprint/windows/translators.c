/* Makes each thread's translators when they are first needed, and takes their memory back. */
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/fingerprint/cache/cache_model.h"
#include "libcollect/fingerprint/windows/callbacks.h"
#include "libcollect/fingerprint/windows/window_state.h"
#include "libcollect/signals/signals.h"
#include "libcollect/signals/tick_timer.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/warn.h"
#include "libcollect/waits/waits.h"

#include <sys/param.h>

/* To begin with, by mode. A block takes about 300 bytes, or 450 when traced; count mode has no cache model to
 * leave room for. The main thread, which runs the start-up code, gets more. */
static const uint32_t first_blocks[] = {[MODE_SAMPLE] = 8192, [MODE_COUNT] = 32768, [MODE_FULL] = 16384};
#define MAIN_THREAD_FACTOR 4

/* A translator that has been full is replaced by a larger one, so only large codes take much memory. */
#define GROWTH_FACTOR 16
#define MOST_COUNTED_BLOCKS (1U << 19) /* its code must stay within REACH_MARGIN */
#define MOST_TRACED_BLOCKS (1U << 17)

/* Under a limit on memory, one translator gets up to half of what there is to spare, and less if a cache
 * model is to follow. */
#define LARGE_BLOCK_BYTES 512
#define FEWEST_BLOCKS 2048

/* How long translators_release_all() waits: a running thread has had a tick by then. One that it wakes is
 * sure to answer, but may first wait for a CPU, and is woken again if the tick met it in spot's own code. */
#define RELEASE_NAP_NS 1000000
#define RELEASE_NAPS 25
#define NAPS_FOR_WOKEN 250
#define NAPS_BETWEEN_NUDGES 10

/* Calls of translators_forget_code() under way, which reach into other threads' translators. */
static _Atomic int forgetting;

static void give_up(struct fingerprint *fingerprint, bool traces)
{
    static _Atomic bool warned;
    const char *reason = "The translator got no executable memory, so accesses and FLOPs are missing.";
    *(traces ? &fingerprint->cannot_trace : &fingerprint->cannot_count) = true;
    fingerprint->row->gaps++;
    if (memory_share_bytes != SIZE_MAX)
        reason =
            traces ? "The limit on memory left no room to trace some threads, so their accesses and FLOPs "
                     "come without cache figures."
                   : "The limit on memory left no room to count in some threads, so their accesses and FLOPs "
                     "are missing.";
    else if (!atomic_exchange(&warned, true))
        warn_user("%s", reason);
    rows_note(fingerprint->thread, "translator", reason);
}

/* The cache model's memory goes by the name of its thread. */
static const void *memory_owner(const struct fingerprint *fingerprint, bool traces)
{
    return traces ? (const void *)fingerprint->thread : fingerprint;
}

static uint32_t affordable_blocks(uint32_t blocks, bool traces)
{
    size_t room_bytes = memory_spare_bytes() / (traces || windows_see_all() ? 2 : 6);
    blocks = MIN(blocks, traces ? MOST_TRACED_BLOCKS : MOST_COUNTED_BLOCKS);
    while (blocks > FEWEST_BLOCKS && (size_t)blocks * LARGE_BLOCK_BYTES > room_bytes)
        blocks /= 2;
    return blocks;
}

static struct translator *create(struct fingerprint *fingerprint, bool traces, uint32_t blocks)
{
    return translator_create(fingerprint, traces, !traces && !windows_see_all(), blocks,
                             memory_owner(fingerprint, traces));
}

struct translator *translators_get(struct fingerprint *fingerprint, bool traces)
{
    struct translator **translator = traces ? &fingerprint->tracer : &fingerprint->counter;
    if (*translator || (traces ? fingerprint->cannot_trace : fingerprint->cannot_count))
        return *translator;
    if (traces)
        fingerprint->model = cache_model_create(fingerprint->thread, windows_see_all());
    uint32_t blocks = first_blocks[settings.mode] * (fingerprint->thread->number ? 1 : MAIN_THREAD_FACTOR);
    if (!traces || fingerprint->model)
        *translator = create(fingerprint, traces, affordable_blocks(blocks, traces));
    if (*translator && (*translator)->estimates)
        fingerprint->pace = pace_create(memory_owner(fingerprint, traces));
    if (*translator)
        return *translator;
    if (traces)
        fingerprint->model = NULL;
    memory_release(memory_owner(fingerprint, traces));
    give_up(fingerprint, traces);
    return NULL;
}

static void grow(struct fingerprint *fingerprint, struct translator **translator)
{
    struct translator *old = *translator;
    if (!old || !old->was_full)
        return;
    old->was_full = false;
    uint32_t blocks = affordable_blocks(GROWTH_FACTOR * old->blocks.capacity, old->traces);
    struct translator *larger =
        blocks > old->blocks.capacity ? create(fingerprint, old->traces, blocks) : NULL;
    if (!larger)
        return;
    callbacks_retire_blocks(old);
    larger->open = old->open;
    *translator = larger;
    if (fingerprint->current == old)
        fingerprint->current = larger;
    translator_abandon(old);
}

void translators_grow(struct fingerprint *fingerprint)
{
    grow(fingerprint, &fingerprint->counter);
    grow(fingerprint, &fingerprint->tracer);
}

void translators_release(struct fingerprint *fingerprint)
{
    windows_stop(fingerprint);
    if (!fingerprint->counter && !fingerprint->tracer)
        return;
    fingerprint->is_releasing = true;
    atomic_thread_fence(memory_order_seq_cst);
    fingerprint->counter = fingerprint->tracer = NULL;
    fingerprint->model = NULL;
    fingerprint->pace = NULL;
    atomic_thread_fence(memory_order_seq_cst);
    for (int naps = 0; forgetting && naps < RELEASE_NAPS; naps++)
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = RELEASE_NAP_NS});
    if (!forgetting) {
        memory_release(memory_owner(fingerprint, false));
        memory_release(memory_owner(fingerprint, true));
    }
    fingerprint->is_releasing = false;
}

void translators_forget_code(void)
{
    forgetting++;
    FOR_EACH_THREAD (thread) {
        const struct fingerprint *fingerprint = thread->fingerprint;
        struct translator *counter = fingerprint ? fingerprint->counter : NULL;
        struct translator *tracer = fingerprint ? fingerprint->tracer : NULL;
        if (counter)
            translator_forget_targets(counter);
        if (tracer)
            translator_forget_targets(tracer);
    }
    forgetting--;
}

static void release_locked(void *data)
{
    struct fingerprint *fingerprint = data;
    kernel_lock(&fingerprint->lock);
    if (!translators_are_running(fingerprint))
        translators_release(fingerprint);
    kernel_unlock(&fingerprint->lock);
}

/* True if the thread has something left, and may soon give it back. */
static bool ask_for_release(struct thread *thread, int naps)
{
    struct fingerprint *fingerprint = thread->fingerprint;
    if (!fingerprint)
        return false;
    if (!fingerprint->counter && !fingerprint->tracer) {
        atomic_thread_fence(memory_order_seq_cst);
        return fingerprint->is_releasing && thread != thread_current;
    }
    bool has_ended = thread != thread_current && !atomic_exchange(&thread->claimed, true);
    if (thread == thread_current || has_ended) {
        uint64_t mask = kernel_block_signals();
        signals_run_on_own_stack(thread_current, release_locked, fingerprint);
        kernel_set_signal_mask(mask);
        if (has_ended)
            thread_unclaim(thread);
        return false;
    }
    if (!waits_can_be_broken(thread))
        return naps < RELEASE_NAPS;
    if (naps % NAPS_BETWEEN_NUDGES == 0)
        tick_timer_nudge(thread);
    return true;
}

void translators_release_all(void)
{
    for (int naps = 0; naps < NAPS_FOR_WOKEN; naps++) {
        bool must_wait = false;
        FOR_EACH_THREAD (thread)
            must_wait |= ask_for_release(thread, naps);
        if (!must_wait)
            return;
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = RELEASE_NAP_NS});
    }
}

void translators_abandon_all(void)
{
    forgetting = 0;
    FOR_EACH_THREAD (thread) {
        if (thread->fingerprint &&
            (thread != thread_current || !translators_are_running(thread->fingerprint))) {
            memory_release(memory_owner(thread->fingerprint, false));
            memory_release(memory_owner(thread->fingerprint, true));
            thread->fingerprint = NULL;
        }
    }
}
