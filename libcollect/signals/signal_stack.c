/* The stack that spot's handlers run on.
 *
 * It is the only alternate stack that the kernel knows of: the program's may have been freed, be shared
 * between threads, or be too small, and none of that shows until a signal arrives. A signal that is the
 * program's has its frame moved to where the kernel would have put it. */
#include "libcollect/arch/signal_frame.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/restraint.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

/* spot needs the smaller size. The larger is for handlers of the program's that stay here. */
#define SMALL_STACK_BYTES (64U << 10)
#define LARGE_STACK_BYTES (512U << 10)

static size_t stack_bytes; /* chosen for the first thread */
static _Atomic bool is_lent;

bool signals_create_stack(struct thread *thread)
{
    if (!stack_bytes)
        stack_bytes = memory_share_bytes == SIZE_MAX ? LARGE_STACK_BYTES : SMALL_STACK_BYTES;
    size_t guard_bytes = kernel_page_bytes();
    char *memory = memory_map(guard_bytes + stack_bytes);
    if (!memory)
        return false;
    KERNEL(mprotect, memory, guard_bytes, PROT_NONE);
    thread->signal_stack = memory + guard_bytes;
    return true;
}

/* If the fork was in a handler, its return gives the kernel the parent's stack again. */
void signals_inherit_stack(struct thread *thread, const struct thread *forker)
{
    size_t guard_bytes = kernel_page_bytes();
    memory_unmap(thread->signal_stack - guard_bytes, guard_bytes + stack_bytes);
    thread->signal_stack = forker->signal_stack;
    thread->program_signal_stack = forker->program_signal_stack;
}

static bool is_on_own_stack(const struct thread *thread, uintptr_t address)
{
    return address - (uintptr_t)thread->signal_stack < stack_bytes;
}

bool signals_on_program_stack(const struct thread *thread, uintptr_t address)
{
    const stack_t *stack = &thread->program_signal_stack;
    return address - (uintptr_t)stack->ss_sp - 1 < stack->ss_size;
}

/* Takes the place of the stack that the kernel has, unless that is spot's already. */
void signals_install_stack(struct thread *thread)
{
    stack_t current = {0};
    if (restraint_holds(NO_SIGNALS) || KERNEL(sigaltstack, 0, &current) < 0 ||
        current.ss_sp == thread->signal_stack)
        return;
    current.ss_flags &= ~SS_ONSTACK;
    thread->program_signal_stack = current;
    KERNEL(sigaltstack, (&(stack_t){.ss_sp = thread->signal_stack, .ss_size = stack_bytes}));
}

void signals_remove_stack(struct thread *thread)
{
    stack_t current = {0};
    if (KERNEL(sigaltstack, 0, &current) == 0 && current.ss_sp == thread->signal_stack)
        KERNEL(sigaltstack, &thread->program_signal_stack);
}

long signals_set_stack(const stack_t *stack, stack_t *previous)
{
    struct thread *thread = thread_current;
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    uint64_t mask = kernel_block_signals();
    stack_t before = {0};
    KERNEL(sigaltstack, 0, &before);
    if (before.ss_sp == thread->signal_stack) {
        before = thread->program_signal_stack;
        if (before.ss_size && !(before.ss_flags & DISARMING_STACK) &&
            (signals_on_program_stack(thread, here) || is_on_own_stack(thread, here)))
            before.ss_flags |= SS_ONSTACK;
    }
    /* The kernel checks the new one. */
    long result = !stack ? 0 : before.ss_flags & SS_ONSTACK ? -EPERM : KERNEL(sigaltstack, stack);
    if (stack && result == 0)
        signals_install_stack(thread);
    kernel_set_signal_mask(mask);
    if (result == 0 && previous)
        *previous = before;
    return result;
}

void signals_lend_stack(void)
{
    is_lent = true;
}

enum frame_move signals_move_frame(const struct thread *thread, bool wants_stack, siginfo_t **info,
                                   ucontext_t **context)
{
    struct signal_frame frame = signal_frame_of(*context);
    if (is_lent || !frame.start || !is_on_own_stack(thread, frame.start) ||
        is_on_own_stack(thread, frame.stack_pointer))
        return FRAME_STAYS;
    const stack_t *stack = &thread->program_signal_stack;
    uintptr_t top = frame.stack_pointer - frame.red_zone_bytes;
    bool is_nested = signals_on_program_stack(thread, top) && !(stack->ss_flags & DISARMING_STACK);
    bool enters = wants_stack && stack->ss_size && !is_nested;
    if (enters)
        top = (uintptr_t)stack->ss_sp + stack->ss_size;
    size_t bytes = (uintptr_t)thread->signal_stack + stack_bytes - frame.start;
    uintptr_t copy = (top & -(uintptr_t)frame.alignment) - bytes;
    if (((enters || is_nested) && !signals_on_program_stack(thread, copy)) || !kernel_can_read(copy))
        return FRAME_HAS_NO_ROOM;

    memcpy((void *)copy, (const void *)frame.start, bytes);
    intptr_t distance = (intptr_t)(copy - frame.start);
    *info = (siginfo_t *)((uintptr_t)*info + distance);
    *context = (ucontext_t *)((uintptr_t)*context + distance);
    signal_frame_relocate(*context, distance);
    return FRAME_MOVED;
}

void signals_run_on_own_stack(struct thread *thread, void (*function)(void *), void *argument)
{
    uint64_t floating_point = processor_hold_floating_point();
    if (!thread || is_on_own_stack(thread, (uintptr_t)__builtin_frame_address(0)))
        function(argument);
    else
        processor_call_on_stack(argument, function, thread->signal_stack + stack_bytes);
    processor_release_floating_point(floating_point);
}
