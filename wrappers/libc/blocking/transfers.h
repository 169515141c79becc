/* On a kernel that can raise a tick inside a system call, a long transfer through a pipe or a socket returns
 * early. Programs seldom expect that, so spot does the rest. */
#pragma once

#include "libcollect/signals/signals.h"

#include <sys/uio.h>

enum transfer_way {
    TRANSFER_WRITE,
    TRANSFER_SEND,
    TRANSFER_RECEIVE /* with MSG_WAITALL; any other may well be short */
};

/* Goes on after the first `done` bytes of the parts, and returns the total. */
ssize_t transfers_finish(enum transfer_way way, int file, const struct iovec *parts, size_t count, int flags,
                         ssize_t done);

/* Makes the call, and finishes it if nothing but a tick has cut it short. The rest are the arguments above.
 */
#define TRANSFER(call, ...)                                                                                  \
    __extension__({                                                                                          \
        const struct thread *sender_ = thread_self();                                                        \
        unsigned ticks_ = sender_ ? sender_->ticks_after_calls : 0;                                          \
        unsigned signals_ = sender_ ? sender_->handled_signals : 0;                                          \
        ssize_t done_ = SIGNALS_RESTARTING(call);                                                            \
        done_ > 0 && sender_ && sender_->ticks_after_calls != ticks_ && sender_->handled_signals == signals_ \
            ? transfers_finish(__VA_ARGS__, done_)                                                           \
            : done_;                                                                                         \
    })
