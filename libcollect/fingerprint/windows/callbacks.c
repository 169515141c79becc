#include "libcollect/fingerprint/windows/callbacks.h"

#include "libcollect/base/kernel.h"
#include "libcollect/fingerprint/cache/cache_model.h"
#include "libcollect/fingerprint/windows/drain.h"
#include "libcollect/fingerprint/windows/window_state.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/restraint.h"
#include "libcollect/waits/own_work.h"

#include <sys/param.h>

/* Entering and leaving the dispatcher, which its own clock readings miss. */
#define DISPATCH_NS 1200

#define UNLOAD_NAP_NS 50000
#define UNLOAD_NAPS 100

/* A short wait saves a gap. It has a limit because a library's destructor may be waiting for this thread. */
static void wait_for_unloading(void)
{
    static _Atomic unsigned waited_for;
    unsigned generation = modules_generation;
    for (int naps = 0; modules_are_in_flux() && waited_for != generation; naps++) {
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = UNLOAD_NAP_NS});
        if (naps == UNLOAD_NAPS)
            waited_for = generation;
    }
}

void callbacks_begin_dispatch(struct translator *translator)
{
    struct fingerprint *fingerprint = translator->owner;
    struct trace_buffer *buffer = &translator->buffer;
    if (windows_see_all())
        wait_for_unloading();
    kernel_lock(&fingerprint->lock);
    if (restraint_holds(NO_TRANSLATION))
        windows_stop(fingerprint);
    if (!translator->traces)
        fingerprint->dispatch_began_ns = windows_see_all() ? 0 : thread_cpu_ns(fingerprint->thread);
    own_work_begin(fingerprint->thread, scheduler_usage());
    if (!translator->traces)
        return;
    if (buffer->cursor >= buffer->entries->addresses + TRACE_FULL) {
        drain_trace(buffer, fingerprint->model);
        if (translator->open)
            looks_count_batch(fingerprint);
    }
    if (!windows_see_all() && translator->open)
        windows_end_trace_if_due(fingerprint);
}

void callbacks_end_dispatch(struct translator *translator)
{
    struct fingerprint *fingerprint = translator->owner;
    own_work_end(fingerprint->thread);
    if (translator->estimates) {
        uint64_t began_ns = MAX(fingerprint->dispatch_began_ns, fingerprint->accounted_cpu_ns);
        uint64_t now_ns = MAX(thread_cpu_ns(fingerprint->thread), began_ns);
        fingerprint->window.dispatch_ns += (double)(now_ns - began_ns + DISPATCH_NS);
    }
    kernel_unlock(&fingerprint->lock);
}

void callbacks_retire_blocks(struct translator *translator)
{
    struct fingerprint *fingerprint = translator->owner;
    if (translator->traces) {
        drain_trace(&translator->buffer, fingerprint->model);
        cache_model_forget_sites(fingerprint->model);
        epochs_book_trace(translator);
    } else {
        epochs_account(fingerprint, NULL);
        epochs_book(fingerprint, true);
    }
}

void callbacks_note_gap(struct translator *translator)
{
    translator->owner->row->gaps++;
    translator->owner->is_in_gap = true;
}

void callbacks_correct(struct translator *translator, void (*correct)(void *), void *argument)
{
    struct fingerprint *fingerprint = translator->owner;
    if (!windows_see_all())
        return;
    uint64_t mask = kernel_block_signals();
    kernel_lock(&fingerprint->lock);
    signals_run_on_own_stack(fingerprint->thread, correct, argument);
    kernel_unlock(&fingerprint->lock);
    kernel_set_signal_mask(mask);
}

void callbacks_cut_block(struct translator *translator, struct code_block *block, struct cut cut)
{
    struct booking booking = epochs_booking(translator);
    counts_book_partial(&translator->blocks, block, cut, &booking);
}

void callbacks_add_call(struct translator *translator, uint64_t site, uintptr_t callee)
{
    counts_add_call(site, modules_code(callee), 1, translator->owner->thread);
}
