/* Every way to set a signal's action. libc's older ones do not go through sigaction(). */
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/signals/signals.h"

#include <errno.h>
#include <setjmp.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

/* The signals that siginterrupt() has named. */
static _Atomic uint64_t interrupting;

EXPORT int sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    return signals_set_action(number, action, previous);
}

static sighandler_t set_handler(int number, sighandler_t handler, int flags, bool masks_itself)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags}, previous;
    if (handler == SIG_ERR || number < 1 || number >= NSIG) {
        errno = EINVAL;
        return SIG_ERR;
    }
    action.sa_mask.__val[0] = masks_itself ? kernel_signal_bit(number) : 0;
    return signals_set_action(number, &action, &previous) < 0 ? SIG_ERR : previous.sa_handler;
}

EXPORT sighandler_t signal(int number, sighandler_t handler)
{
    bool interrupts = number > 0 && number < NSIG && (interrupting & kernel_signal_bit(number));
    return set_handler(number, handler, interrupts ? 0 : SA_RESTART, true);
}

EXPORT sighandler_t sysv_signal(int number, sighandler_t handler)
{
    return set_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER), false);
}

#define ALIAS(name, target) \
    EXPORT sighandler_t name(int number, sighandler_t handler) __THROW __attribute__((alias(#target)))
ALIAS(bsd_signal, signal);
ALIAS(ssignal, signal);
ALIAS(__sysv_signal, sysv_signal);

EXPORT int sigignore(int number)
{
    return set_handler(number, SIG_IGN, 0, false) == SIG_ERR ? -1 : 0;
}

EXPORT sighandler_t sigset(int number, sighandler_t handler)
{
    sigset_t set, mask;
    struct sigaction previous;
    sigemptyset(&set);
    if (sigaddset(&set, number) < 0 || signals_set_action(number, NULL, &previous) < 0 ||
        (handler != SIG_HOLD && set_handler(number, handler, 0, false) == SIG_ERR))
        return SIG_ERR;
    signals_set_mask(handler == SIG_HOLD ? SIG_BLOCK : SIG_UNBLOCK, &set, &mask);
    return sigismember(&mask, number) ? SIG_HOLD : previous.sa_handler;
}

EXPORT int siginterrupt(int number, int interrupts)
{
    struct sigaction action;
    if (signals_set_action(number, NULL, &action) < 0)
        return -1;
    if (interrupts) {
        interrupting |= kernel_signal_bit(number);
        action.sa_flags &= ~SA_RESTART;
    } else {
        interrupting &= ~kernel_signal_bit(number);
        action.sa_flags |= SA_RESTART;
    }
    return signals_set_action(number, &action, NULL);
}

/* A fortified longjmp() goes to a lower address only from what the kernel calls the alternate stack. */
EXPORT void __longjmp_chk(sigjmp_buf place, int value)
{
    if (thread_current && signals_on_program_stack(thread_current, (uintptr_t)__builtin_frame_address(0)))
        REAL(siglongjmp)(place, value);
    REAL(__longjmp_chk)(place, value);
}
