/* The handlers that the kernel calls. */
#include "libcollect/arch/registers.h"
#include "libcollect/arch/signal_frame.h"
#include "libcollect/base/kernel.h"
#include "libcollect/signals/actions.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/process.h"

#include <errno.h>

/* An alternate stack of this size has room for a tick on top of any ordinary handler. */
#define AMPLE_STACK_BYTES (64U << 10)

static uint64_t *mask_on_return(ucontext_t *context)
{
    return &context->uc_sigmask.__val[0];
}

static void send_to_own_thread(int number, siginfo_t *info)
{
    long pid = KERNEL(getpid), tid = KERNEL(gettid);
    if (KERNEL(rt_tgsigqueueinfo, pid, tid, number, info) < 0)
        KERNEL(tgkill, pid, tid, number);
}

/* The signal strikes again once the handler has returned, so a core file shows the program's own state. */
static void take_default_action(int number, siginfo_t *info, ucontext_t *context)
{
    bool ends_process = number != SIGCHLD && number != SIGCONT && number != SIGURG && number != SIGWINCH &&
                        number != SIGTSTP && number != SIGTTIN && number != SIGTTOU;
    kernel_block_signals();
    if (ends_process) {
        actions_before_death(number);
        actions_restore_default(number);
        *mask_on_return(context) = ~kernel_signal_bit(number);
    }
    send_to_own_thread(number, info);
}

/* Whether running the instruction again would raise the signal again. */
static bool is_fault(int number, const siginfo_t *info)
{
    return info->si_code > 0 && (number == SIGSEGV || number == SIGFPE || number == SIGILL ||
                                 (number == SIGBUS && info->si_code != BUS_MCEERR_AO));
}

/* Exact counts include the program's handlers. */
__attribute__((noinline)) static void call_in_window(signal_handler *handler, int number, siginfo_t *info,
                                                     void *context)
{
    translation.enter();
    handler(number, info, context);
    translation.leave();
    struct thread *thread = thread_self();
    if (thread) {
        kernel_block_signals();
        translation.resume(thread, context);
    }
}

/* A handler that jumps out of system(), as a time limit does, must not leave the thread held. */
__attribute__((noinline)) static void call_released(signal_handler *handler, int number, siginfo_t *info,
                                                    void *context)
{
    struct thread *thread = thread_current;
    thread->is_spawning = false;
    thread_release(thread);
    handler(number, info, context);
    thread_hold(thread);
    thread->is_spawning = true;
}

/* Signals that come together are stacked, and only the lowest has interrupted the program. That one may never
 * be handled, if a handler above it jumps away. */
static void interrupt_beneath(struct thread *thread, const ucontext_t *context)
{
    struct registers registers;
    for (registers_from_context(&registers, context); registers.pc == (uintptr_t)handlers_forward;) {
        int number = (int)registers_argument(&registers, 0);
        const siginfo_t *info = (const siginfo_t *)registers_argument(&registers, 1);
        ucontext_t *lower = (ucontext_t *)registers_argument(&registers, 2);
        if (is_fault(number, info))
            return;
        translation.interrupt(thread, lower);
        registers_from_context(&registers, lower);
    }
}

/* Whether the signal came in translated code. No other handler may come between, and jump away. */
static bool interrupt(struct thread *thread, ucontext_t *context)
{
    if (!thread->in_window)
        return translation.interrupt(thread, context);
    uint64_t mask = kernel_block_signals();
    interrupt_beneath(thread, context);
    bool was_translated = translation.interrupt(thread, context);
    kernel_set_signal_mask(mask);
    return was_translated;
}

/* The action whose handler is still to be called; that is NULL if there is none. */
static struct chosen_action prepare(int number, siginfo_t *info, ucontext_t *context)
{
    processor_allow_misalignment();
    /* It may have been asleep in translated code since before spot ended. */
    struct thread *thread = thread_current;
    if (thread)
        thread->suspension_mask = NULL;
    /* A fault is left to happen again natively, where the kernel describes it exactly as it would without
     * spot. */
    if (thread && interrupt(thread, context) && is_fault(number, info))
        return (struct chosen_action){0};
    struct chosen_action action = actions_take(number);
    if ((uintptr_t)action.handler == (uintptr_t)SIG_IGN)
        return (struct chosen_action){0};
    if ((uintptr_t)action.handler == (uintptr_t)SIG_DFL)
        take_default_action(number, info, context);
    else if (thread)
        thread->handled_signals++;
    return action;
}

/* Ends in a tail call, as its callers do, so that outside windows the program's handler finds no frame of
 * spot's. */
static void call(signal_handler *handler, int number, siginfo_t *info, void *context)
{
    struct thread *thread = thread_self();
    if (thread && thread->is_spawning && thread->busy == 1)
        call_released(handler, number, info, context);
    else if (thread && thread->in_window)
        call_in_window(handler, number, info, context);
    else
        handler(number, info, context);
}

/* A handler that throws, or jumps away, keeps the mask that it ran with. */
__attribute__((noinline)) static signal_handler *prepare_in_place(int number, siginfo_t *info,
                                                                  ucontext_t *context)
{
    signal_handler *handler = prepare(number, info, context).handler;
    uint64_t tick = kernel_signal_bit(TICK_SIGNAL);
    if (handler && !(*mask_on_return(context) & tick))
        KERNEL(rt_sigprocmask, SIG_UNBLOCK, &tick, 0, sizeof tick);
    return handler;
}

void handlers_forward(int number, siginfo_t *info, void *context)
{
    signal_handler *handler = prepare_in_place(number, info, context);
    if (handler)
        call(handler, number, info, context);
}

static uint64_t interrupted_mask(ucontext_t *context)
{
    const sigset_t *suspension = thread_current ? thread_current->suspension_mask : NULL;
    bool was_suspended =
        suspension && registers_show_broken_call(context) && kernel_can_read((uintptr_t)suspension);
    return was_suspended ? suspension->__val[0] : *mask_on_return(context);
}

/* The mask that the kernel would have given the handler. */
static uint64_t mask_for(struct chosen_action action, int number, uint64_t mask, ucontext_t *context)
{
    const uint64_t tick = kernel_signal_bit(TICK_SIGNAL), blocked_tick = *mask_on_return(context) & tick;
    mask |= action.mask | (action.flags & SA_NODEFER ? 0 : kernel_signal_bit(number));
    if (number == TICK_SIGNAL)
        return mask;
    /* An alternate stack that was set without libc takes spot's ticks too. */
    bool has_room = !context->uc_stack.ss_size || context->uc_stack.ss_size >= AMPLE_STACK_BYTES;
    return (mask & ~tick) | (has_room ? blocked_tick : tick);
}

static void call_with_mask(int number, siginfo_t *info, void *context, void *handler, uint64_t mask)
{
    kernel_set_signal_mask(mask);
    call((signal_handler *)handler, number, info, context);
}

/* With SS_AUTODISARM the thread has no alternate stack until the handler returns. */
static void call_disarmed(int number, siginfo_t *info, void *context, void *handler, uint64_t mask)
{
    stack_t armed = thread_current->program_signal_stack;
    thread_current->program_signal_stack = (stack_t){.ss_flags = SS_DISABLE};
    call_with_mask(number, info, context, handler, mask);
    kernel_block_signals();
    if (thread_current)
        thread_current->program_signal_stack = armed;
}

struct delivery {
    signal_handler *handler;
    uint64_t mask;
    siginfo_t *info;
    ucontext_t *context;
    bool has_moved;
};

__attribute__((noinline)) static struct delivery prepare_on_stack(int number, siginfo_t *info,
                                                                  ucontext_t *context)
{
    uint64_t mask = interrupted_mask(context);
    struct chosen_action action = prepare(number, info, context);
    if (!action.handler)
        return (struct delivery){0};
    mask = mask_for(action, number, mask, context);
    enum frame_move move =
        thread_current ? signals_move_frame(thread_current, action.flags & SA_ONSTACK, &info, &context)
                       : FRAME_STAYS;
    if (move != FRAME_HAS_NO_ROOM)
        return (struct delivery){action.handler, mask, info, context, move == FRAME_MOVED};
    take_default_action(SIGSEGV, &(siginfo_t){.si_signo = SIGSEGV, .si_code = SI_KERNEL}, context);
    return (struct delivery){0};
}

/* No other signal is let in before the frame has left spot's stack. */
void handlers_forward_on_stack(int number, siginfo_t *info, void *context)
{
    struct delivery delivery = prepare_on_stack(number, info, context);
    if (!delivery.handler)
        return;
    if (!delivery.has_moved)
        call_with_mask(number, info, context, (void *)delivery.handler, delivery.mask);
    else
        signal_frame_enter(number, delivery.info, delivery.context, (void *)delivery.handler, delivery.mask,
                           thread_current->program_signal_stack.ss_flags & DISARMING_STACK ? call_disarmed
                                                                                           : call_with_mask);
}

struct own_tick {
    const struct tick_source *source;
    const siginfo_t *info;
    ucontext_t *context;
};

static void pass_to_source(void *data)
{
    const struct own_tick *tick = data;
    int saved_errno = errno;
    tick->source->handle(thread_current, tick->info, tick->context);
    errno = saved_errno;
}

static void handle_own(struct thread *thread, struct own_tick *tick)
{
    thread->broken_calls += registers_show_broken_call(tick->context);
    thread->ticks_after_calls += registers_show_call(tick->context);
    signals_run_on_own_stack(thread, pass_to_source, tick);
}

static const struct tick_source *source_of(const siginfo_t *info)
{
    FOR_EACH_REGISTERED (tick_sources, source)
        if ((*source)->sent(info))
            return *source;
    return NULL;
}

/* The program has sent spot's signal and believes it blocked: it stays pending until the program wants it. */
static void keep_pending(siginfo_t *info, ucontext_t *context)
{
    long pid = KERNEL(getpid);
    *mask_on_return(context) |= kernel_signal_bit(TICK_SIGNAL);
    if (info->si_code == SI_TKILL)
        send_to_own_thread(TICK_SIGNAL, info);
    else if (KERNEL(rt_sigqueueinfo, pid, TICK_SIGNAL, info) < 0)
        KERNEL(kill, pid, TICK_SIGNAL);
}

void handlers_tick(int number, siginfo_t *info, void *context)
{
    processor_allow_misalignment();
    struct thread *thread = thread_self();
    if (thread && process_is_dying())
        process_wait_for_ending();
    const struct tick_source *source = source_of(info);
    if (source) {
        if (thread)
            handle_own(thread, &(struct own_tick){source, info, context});
    } else if (thread && thread->program_blocks_tick) {
        keep_pending(info, context);
    } else {
        handlers_forward_on_stack(number, info, context);
    }
}
