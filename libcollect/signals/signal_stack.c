/* The stack that spot's handlers run on.
 *
 * It is the only alternate stack that the kernel knows of: the program's may have been freed, be shared
 * between threads, or be too small, and none of that shows until a signal arrives. A signal that is the
 * program's has its frame moved to where the kernel would have put it. */
#include "libcollect/arch/registers.h"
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
#define GUARD_BYTES 4096U

static size_t stack_bytes; /* chosen for the first thread */
static _Atomic bool is_lent;

bool signals_create_stack(struct thread *thread)
{
    if (!stack_bytes)
        stack_bytes = memory_share_bytes == SIZE_MAX ? LARGE_STACK_BYTES : SMALL_STACK_BYTES;
    char *memory = memory_map(GUARD_BYTES + stack_bytes);
    if (!memory)
        return false;
    KERNEL(mprotect, memory, GUARD_BYTES, PROT_NONE);
    thread->signal_stack = memory + GUARD_BYTES;
    return true;
}

/* If the fork was in a handler, its return gives the kernel the parent's stack again. */
void signals_inherit_stack(struct thread *thread, const struct thread *forker)
{
    memory_unmap(thread->signal_stack - GUARD_BYTES, GUARD_BYTES + stack_bytes);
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

__attribute__((visibility("hidden"))) void call_on_stack(void *argument, void (*function)(void *), char *top);

#define ROUTINE_START(name) \
    ".text\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name ":\n.cfi_startproc\n"
#define ROUTINE_END(name) ".cfi_endproc\n.size " #name ", . - " #name "\n"
#ifdef __x86_64__
// clang-format off
__asm__(ROUTINE_START(call_on_stack)
        "push %rbp\n"
        ".cfi_def_cfa_offset 16\n"
        ".cfi_offset %rbp, -16\n"
        "mov %rsp, %rbp\n"
        ".cfi_def_cfa_register %rbp\n"
        "mov %rdx, %rsp\n"
        "call *%rsi\n"
        "leave\n"
        ".cfi_def_cfa %rsp, 8\n"
        "ret\n"
        ROUTINE_END(call_on_stack)

        /* A frame starts with the handler's return address, just before the context. */
        ROUTINE_START(signals_enter_frame)
        "lea -8(%rdx), %rsp\n"
        "jmp *%r9\n"
        ROUTINE_END(signals_enter_frame));
// clang-format on

#define RED_ZONE_BYTES 128
#define VECTOR_STATE_ALIGNMENT 64

enum frame_move signals_move_frame(const struct thread *thread, bool wants_stack, siginfo_t **info,
                                   ucontext_t **context)
{
    uintptr_t frame = (uintptr_t)*context - sizeof(void *), top = (*context)->uc_mcontext.gregs[REG_RSP];
    if (is_lent || !is_on_own_stack(thread, frame) || is_on_own_stack(thread, top))
        return FRAME_STAYS;
    const stack_t *stack = &thread->program_signal_stack;
    top -= RED_ZONE_BYTES;
    bool is_nested = signals_on_program_stack(thread, top) && !(stack->ss_flags & DISARMING_STACK);
    bool enters = wants_stack && stack->ss_size && !is_nested;
    if (enters)
        top = (uintptr_t)stack->ss_sp + stack->ss_size;
    size_t bytes = (uintptr_t)thread->signal_stack + stack_bytes - frame;
    uintptr_t copy = (top & -(uintptr_t)VECTOR_STATE_ALIGNMENT) - bytes;
    if (((enters || is_nested) && !signals_on_program_stack(thread, copy)) || !kernel_can_read(copy))
        return FRAME_HAS_NO_ROOM;

    memcpy((void *)copy, (const void *)frame, bytes);
    *info = (siginfo_t *)((uintptr_t)*info - frame + copy);
    *context = (ucontext_t *)((uintptr_t)*context - frame + copy);
    fpregset_t *vector_state = &(*context)->uc_mcontext.fpregs;
    if (*vector_state)
        *vector_state = (fpregset_t)((uintptr_t)*vector_state - frame + copy);
    return FRAME_MOVED;
}
#else
// clang-format off
__asm__(ROUTINE_START(call_on_stack)
        "stp x29, x30, [sp, -16]!\n"
        "mov x29, sp\n"
        "mov sp, x2\n"
        "blr x1\n"
        "mov sp, x29\n"
        "ldp x29, x30, [sp], 16\n"
        "ret\n"
        ROUTINE_END(call_on_stack)

        ROUTINE_START(signals_enter_frame)
        "br x5\n"
        ROUTINE_END(signals_enter_frame));
// clang-format on

enum frame_move signals_move_frame(const struct thread *thread, bool wants_stack, siginfo_t **info,
                                   ucontext_t **context)
{
    (void)thread, (void)wants_stack, (void)info, (void)context;
    return FRAME_STAYS;
}
#endif

void signals_run_on_own_stack(struct thread *thread, void (*function)(void *), void *argument)
{
    uint64_t floating_point = registers_hold_floating_point();
    if (!thread || is_on_own_stack(thread, (uintptr_t)__builtin_frame_address(0)))
        function(argument);
    else
        call_on_stack(argument, function, thread->signal_stack + stack_bytes);
    registers_release_floating_point(floating_point);
}
