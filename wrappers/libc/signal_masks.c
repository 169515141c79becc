/* Calls that block signals or wait for them. None may block or receive spot's ticks. */
#include "libcollect/base/interpose.h"
#include "libcollect/signals/signals.h"
#include "libcollect/signals/tick_timer.h"

#include <errno.h>
#include <pthread.h>

EXPORT int pthread_sigmask(int how, const sigset_t *set, sigset_t *previous)
{
    return signals_set_mask(how, set, previous);
}

EXPORT int sigprocmask(int how, const sigset_t *set, sigset_t *previous)
{
    int error = signals_set_mask(how, set, previous);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

EXPORT int sigsuspend(const sigset_t *mask)
{
    __auto_type real = REAL(sigsuspend);
    struct thread *thread = thread_self();
    if (!thread)
        return real(mask);
    bool blocked = thread->program_blocks_tick;
    thread->program_blocks_tick = sigismember(mask, TICK_SIGNAL);
    int result = SIGNALS_SUSPENDING(mask, real(mask));
    thread->program_blocks_tick = blocked;
    return result;
}

EXPORT int sigtimedwait(const sigset_t *set, siginfo_t *info, const struct timespec *timeout)
{
    __auto_type real = REAL(sigtimedwait);
    siginfo_t received;
    int number;
    do
        number = SIGNALS_RESTARTING(real(set, &received, timeout));
    while (number == TICK_SIGNAL && tick_timer_sent(&received));
    if (number > 0 && info)
        *info = received;
    return number;
}

EXPORT int sigwaitinfo(const sigset_t *set, siginfo_t *info)
{
    return sigtimedwait(set, info, NULL);
}

EXPORT int sigwait(const sigset_t *set, int *number)
{
    int saved_errno = errno, received;
    do
        received = sigtimedwait(set, NULL, NULL);
    while (received < 0 && errno == EINTR);
    if (received < 0)
        return errno;
    errno = saved_errno;
    *number = received;
    return 0;
}
