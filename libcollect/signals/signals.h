/* spot's signal, and the illusion that the program has all signals to itself.
 *
 * Every handler of the program is reached through one of spot's, which first turns translated state into
 * native state. Signals that would end the process have the profile written first. The program reads back
 * only what it set. */
#pragma once

#include "common/registry.h"
#include "libcollect/state/thread.h"

#include <errno.h>

/* A real-time signal well away from both ends of the range, where runtimes take theirs. */
#define TICK_SIGNAL 58

/* Something of spot's that raises it joins with REGISTER(tick_sources, its_source). */
struct tick_source {
    bool (*sent)(const siginfo_t *info);
    /* On spot's stack and with signals blocked. It may change errno. */
    void (*handle)(struct thread *thread, const siginfo_t *info, ucontext_t *context);
};
DECLARE_REGISTRY(tick_sources, struct tick_source);

/* Takes over the handlers that are already set. `before_death` is called when a signal is about to end the
 * process. */
void signals_start(void (*before_death)(int number));

bool signals_are_managed(void);

/* In a forked child; `forker` is the old state of its one thread, or NULL. */
void signals_restart(struct thread *forker);

/* sigaction() as the program sees it. */
int signals_set_action(int number, const struct sigaction *action, struct sigaction *previous);

/* The kernel's own form of struct sigaction. */
struct kernel_action {
    void (*handler)(int number, siginfo_t *info, void *context);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
};

/* The system call beneath it, likewise; returns minus the error number. */
long signals_set_kernel_action(int number, const struct kernel_action *action,
                               struct kernel_action *previous);

/* A handler that is set without spot's knowledge would see translated code, so translation is restrained. The
 * first makes the system call on behalf of translated code; the second asks the kernel, unless another thread
 * just has. */
long signals_pass_action(int number, const struct kernel_action *action, void *previous, size_t mask_bytes);
void signals_find_stray_actions(void);

/* Gives the kernel the program's own actions for good, and the calling thread its own stack and mask. */
void signals_stop(void);

/* Takes over a handler that libc has set for itself, such as that for cancellation. */
void signals_adopt_internal(int number);

/* pthread_sigmask() as the program sees it. */
int signals_set_mask(int how, const sigset_t *set, sigset_t *previous);

/* For a new thread: notes whether it has inherited a blocked TICK_SIGNAL, and unblocks it. */
void signals_unblock_tick(struct thread *thread);

/* Around a call that hands the signal mask on to a new thread or program: makes the real mask the program's.
 */
void signals_expose_mask(struct thread *thread);
void signals_hide_mask(struct thread *thread);

/* Around work of spot's that a handler of the program's must not jump out of. Ticks still come, and a program
 * without handlers pays nothing. The second takes what the first returned. */
uint64_t signals_postpone(void);
void signals_admit(uint64_t postponed);

/* Makes a call again if it failed with EINTR for no other reason than a tick. Kernels before 5.9, and others
 * without POSIX_CPU_TIMERS_TASK_WORK, can raise one just as a thread falls asleep. Only for functions that
 * give up, having done nothing, when their system call is interrupted. */
#define SIGNALS_RESTARTING(call) SIGNALS_RESTARTING_IF(call, result_ == -1)

/* The same where another `result_` shows the failure. */
#define SIGNALS_RESTARTING_IF(call, has_failed)                                   \
    __extension__({                                                               \
        const struct thread *sleeper_ = thread_self();                            \
        unsigned handled_ = sleeper_ ? sleeper_->handled_signals : 0, broken_;    \
        int errno_ = errno;                                                       \
        __typeof__(call) result_;                                                 \
        do {                                                                      \
            errno = errno_;                                                       \
            broken_ = sleeper_ ? sleeper_->broken_calls : 0;                      \
            result_ = (call);                                                     \
        } while ((has_failed) && sleeper_ && sleeper_->broken_calls != broken_ && \
                 sleeper_->handled_signals == handled_);                          \
        result_;                                                                  \
    })

/* The same for a call that sleeps under a signal mask of its own, which a handler inherits. */
#define SIGNALS_SUSPENDING(mask, call)                   \
    __extension__({                                      \
        struct thread *suspender_ = thread_current;      \
        if (suspender_)                                  \
            suspender_->suspension_mask = (mask);        \
        __auto_type outcome_ = SIGNALS_RESTARTING(call); \
        if (suspender_)                                  \
            suspender_->suspension_mask = NULL;          \
        outcome_;                                        \
    })

/* Each thread has a stack for signals, since its own may be nearly full. */
bool signals_create_stack(struct thread *thread);
void signals_inherit_stack(struct thread *thread, const struct thread *forker);
void signals_install_stack(struct thread *thread);
void signals_remove_stack(struct thread *thread);

/* SS_AUTODISARM, which libc does not declare. */
#define DISARMING_STACK ((int)(1U << 31))

/* sigaltstack() as the program sees it, for a thread that has state; returns minus the error number. */
long signals_set_stack(const stack_t *stack, stack_t *previous);

/* Whether the address is on the alternate stack that the program believes the thread has. */
bool signals_on_program_stack(const struct thread *thread, uintptr_t address);

/* From now on the program's handlers for an alternate stack run on spot's. */
void signals_lend_stack(void);

/* Copies a signal's frame from spot's stack to the program's: to its alternate one, if it has one and the
 * handler `wants_stack`. Needs signals blocked. */
enum frame_move {
    FRAME_STAYS,
    FRAME_MOVED,
    FRAME_HAS_NO_ROOM
};
enum frame_move signals_move_frame(const struct thread *thread, bool wants_stack, siginfo_t **info,
                                   ucontext_t **context);

/* Calls the function on spot's stack, or in place if `thread` is NULL, and keeps the floating-point state.
 * Needs signals blocked. */
void signals_run_on_own_stack(struct thread *thread, void (*function)(void *), void *argument);
