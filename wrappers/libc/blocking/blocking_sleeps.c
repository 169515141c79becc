/* Sleeps, and waits for descriptors and for other processes. Each has a wrapper of its own, because calls
 * within libc, such as usleep's of nanosleep, cannot be intercepted. */
#include "libcollect/signals/signals.h"
#include "libcollect/state/keeper_link.h"
#include "libcollect/state/process.h"
#include "wrappers/libc/blocking/blocking.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/msg.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/sem.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#define WAIT_KIND WAIT_FOR_WORLD
#define WAIT_CALL(call) SIGNALS_RESTARTING_IF(call, result_ != 0)

static void hide_children(int options)
{
    if ((options & (__WALL | __WCLONE)) && *process_active && process_is_self())
        keeper_link_leave_family();
}

// clang-format off
BLOCKING_WORD(unsigned, sleep, (unsigned seconds), seconds)
BLOCKING(int, usleep, (useconds_t microseconds), microseconds)
BLOCKING(int, nanosleep, (const struct timespec *time, struct timespec *left), time, left)
BLOCKING(int, clock_nanosleep, (clockid_t clock, int flags, const struct timespec *time, struct timespec *left),
         clock, flags, time, left)
BLOCKING(int, thrd_sleep, (const struct timespec *time, struct timespec *left), time, left)

#undef WAIT_CALL
#define WAIT_CALL SIGNALS_RESTARTING
BLOCKING_WORD_UNLESS(timeout == 0, int, poll, (struct pollfd *files, nfds_t count, int timeout), files, count, timeout)
BLOCKING_UNLESS(timeout == 0, int, __poll_chk, (struct pollfd *files, nfds_t count, int timeout, size_t room),
                files, count, timeout, room)
BLOCKING_WORD(int, select, (int count, fd_set *reads, fd_set *writes, fd_set *errors, struct timeval *timeout),
         count, reads, writes, errors, timeout)
BLOCKING_UNLESS(timeout == 0, int, epoll_wait, (int set, struct epoll_event *events, int count, int timeout),
                set, events, count, timeout)

BLOCKING_WORD(pid_t, wait, (int *status), status)

BLOCKING(int, semop, (int set, struct sembuf *steps, size_t count), set, steps, count)
BLOCKING(int, semtimedop, (int set, struct sembuf *steps, size_t count, const struct timespec *timeout),
         set, steps, count, timeout)
BLOCKING(int, msgsnd, (int queue, const void *message, size_t bytes, int flags), queue, message, bytes, flags)
BLOCKING(ssize_t, msgrcv, (int queue, void *message, size_t bytes, long type, int flags),
         queue, message, bytes, type, flags)

#undef WAIT_CALL
#define WAIT_CALL(call) SIGNALS_SUSPENDING(mask, call)
BLOCKING(int, ppoll, (struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask),
         files, count, timeout, mask)
BLOCKING(int, __ppoll_chk,
         (struct pollfd *files, nfds_t count, const struct timespec *timeout, const sigset_t *mask, size_t room),
         files, count, timeout, mask, room)
BLOCKING(int, pselect,
         (int count, fd_set *reads, fd_set *writes, fd_set *errors, const struct timespec *timeout,
          const sigset_t *mask),
         count, reads, writes, errors, timeout, mask)
BLOCKING(int, epoll_pwait, (int set, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
         set, events, count, timeout, mask)

#undef WAIT_CALL
#define WAIT_CALL(call) (hide_children(options), SIGNALS_RESTARTING(call))
BLOCKING(pid_t, waitpid, (pid_t child, int *status, int options), child, status, options)
BLOCKING(pid_t, wait4, (pid_t child, int *status, int options, struct rusage *usage), child, status, options, usage)
BLOCKING(int, waitid, (idtype_t type, id_t id, siginfo_t *info, int options), type, id, info, options)

#undef WAIT_KIND
#undef WAIT_CALL
#define WAIT_KIND WAIT_FOR_SIGNAL
#define WAIT_CALL SIGNALS_RESTARTING
BLOCKING_WORD(int, pause, (void))
// clang-format on
