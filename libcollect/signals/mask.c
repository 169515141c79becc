/* Keeps TICK_SIGNAL unblocked, whatever the program asks for and believes. */
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/process.h"
#include "libcollect/state/restraint.h"

static uint64_t change_tick(int how)
{
    uint64_t tick = kernel_signal_bit(TICK_SIGNAL), before = 0;
    KERNEL(rt_sigprocmask, how, &tick, &before, sizeof tick);
    return before & tick;
}

void signals_unblock_tick(struct thread *thread)
{
    thread->program_blocks_tick = !restraint_holds(NO_SIGNALS) && change_tick(SIG_UNBLOCK);
}

void signals_expose_mask(struct thread *thread)
{
    if (thread->program_blocks_tick)
        change_tick(SIG_BLOCK);
}

void signals_hide_mask(struct thread *thread)
{
    if (thread->program_blocks_tick)
        change_tick(SIG_UNBLOCK);
}

int signals_set_mask(int how, const sigset_t *set, sigset_t *previous)
{
    struct thread *thread = thread_self();
    if (!thread || restraint_holds(NO_SIGNALS))
        return REAL(pthread_sigmask)(how, set, previous);

    const uint64_t tick = kernel_signal_bit(TICK_SIGNAL);
    bool blocked = thread->program_blocks_tick, will_block = blocked;
    sigset_t real;
    if (set) {
        real = *set;
        if (how == SIG_SETMASK || (real.__val[0] & tick))
            will_block = how != SIG_UNBLOCK && (real.__val[0] & tick);
        /* A vfork child shares the thread's state, but not its mask. */
        if (will_block != blocked && !process_is_self())
            return REAL(pthread_sigmask)(how, set, previous);
        if (how != SIG_UNBLOCK)
            real.__val[0] &= ~tick;
    }
    thread->program_blocks_tick = will_block;
    int error = REAL(pthread_sigmask)(how, set ? &real : NULL, previous);
    if (error)
        thread->program_blocks_tick = blocked;
    else if (previous)
        previous->__val[0] = (previous->__val[0] & ~tick) | (blocked ? tick : 0);
    return error;
}
