#include "wrappers/libc/blocking/transfers.h"

#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <sys/utsname.h>
#include <unistd.h>

static bool ticks_cut_calls_short(void)
{
    struct utsname system = {0};
    char *minor;
    KERNEL(uname, &system);
    long major = strtol(system.release, &minor, 10);
    return major * 100 + strtol(minor + 1, NULL, 10) < PATIENT_KERNEL;
}

static bool is_stream(int socket)
{
    int type = 0;
    KERNEL(getsockopt, socket, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    return type == SOCK_STREAM;
}

static ssize_t transfer(enum transfer_way way, int file, char *data, size_t bytes, int flags)
{
    if (way == TRANSFER_WRITE)
        return REAL(write)(file, data, bytes);
    return way == TRANSFER_SEND ? REAL(send)(file, data, bytes, flags) : REAL(recv)(file, data, bytes, flags);
}

ssize_t transfers_finish(enum transfer_way way, int file, const struct iovec *parts, size_t count, int flags,
                         ssize_t done)
{
    if ((way == TRANSFER_RECEIVE &&
         ((flags & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL || !is_stream(file))) ||
        !ticks_cut_calls_short())
        return done;
    const struct thread *thread = thread_current;
    unsigned handled = thread->handled_signals;
    int saved_errno = errno;
    size_t offset = done;
    for (const struct iovec *part = parts; part < parts + count && thread->handled_signals == handled;) {
        if (offset >= part->iov_len) {
            offset -= part++->iov_len;
            continue;
        }
        unsigned ticks = thread->ticks_after_calls;
        ssize_t more = SIGNALS_RESTARTING(
            transfer(way, file, (char *)part->iov_base + offset, part->iov_len - offset, flags));
        if (more <= 0)
            break;
        done += more;
        offset += more;
        if (offset < part->iov_len && thread->ticks_after_calls == ticks)
            break;
    }
    errno = saved_errno;
    return done;
}
