/* Calls that move bytes through files, pipes and sockets, or wait for that. The _chk functions are what a
 * program built with _FORTIFY_SOURCE calls. */
#include "wrappers/libc/blocking/file_calls.h"
#include "wrappers/libc/blocking/transfers.h"
#include "wrappers/libc/descriptors.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define WAIT_KIND WAIT_FOR_WORLD
#define WAIT_CALL SIGNALS_RESTARTING

#define ONE_PART (&(struct iovec){(void *)data, bytes}), 1

#define READING(export, ...) ON_DESCRIPTOR(export, IO_READ, ssize_t, __VA_ARGS__)
#define WRITING(export, ...) ON_DESCRIPTOR(export, IO_WRITE, ssize_t, __VA_ARGS__)

/* One call is a read of one file and a write of another, which share its time. */
static void count_copy(struct file_call *call, struct io_object source, int file, ssize_t result)
{
    call->span.time_ns /= 2;
    file_call_count(call, source, IO_READ, result);
    file_call_count(call, file_call_object(call, file), IO_WRITE, result);
}

#define COPYING(export, name, parameters, ...)                                         \
    export(name, ssize_t, parameters, file_call_object_for(&file_call, from, IO_READ), \
           count_copy(&file_call, object, to, result), __VA_ARGS__)

#define AS_SPLICE(...) IN_VERSION(SPLICE_VERSION, __VA_ARGS__)

// clang-format off
READING(AS_WORD, read, (int file, void *data, size_t bytes), file, data, bytes)
READING(AS_PLAIN, __read_chk, (int file, void *data, size_t bytes, size_t room), file, data, bytes, room)
READING(AS_PLAIN, pread, (int file, void *data, size_t bytes, off_t at), file, data, bytes, at)
READING(AS_PLAIN, pread64, (int file, void *data, size_t bytes, off64_t at), file, data, bytes, at)
READING(AS_PLAIN, __pread_chk, (int file, void *data, size_t bytes, off_t at, size_t room), file, data, bytes, at, room)
READING(AS_PLAIN, __pread64_chk, (int file, void *data, size_t bytes, off64_t at, size_t room),
        file, data, bytes, at, room)
READING(AS_PLAIN, readv, (int file, const struct iovec *parts, int count), file, parts, count)
READING(AS_PLAIN, preadv, (int file, const struct iovec *parts, int count, off_t at), file, parts, count, at)
READING(AS_PLAIN, preadv64, (int file, const struct iovec *parts, int count, off64_t at), file, parts, count, at)
READING(AS_PLAIN, preadv2, (int file, const struct iovec *parts, int count, off_t at, int flags),
        file, parts, count, at, flags)
READING(AS_PLAIN, preadv64v2, (int file, const struct iovec *parts, int count, off64_t at, int flags),
        file, parts, count, at, flags)
WRITING(AS_PLAIN, pwrite, (int file, const void *data, size_t bytes, off_t at), file, data, bytes, at)
WRITING(AS_PLAIN, pwrite64, (int file, const void *data, size_t bytes, off64_t at), file, data, bytes, at)
WRITING(AS_PLAIN, pwritev, (int file, const struct iovec *parts, int count, off_t at), file, parts, count, at)
WRITING(AS_PLAIN, pwritev64, (int file, const struct iovec *parts, int count, off64_t at), file, parts, count, at)
WRITING(AS_PLAIN, pwritev2, (int file, const struct iovec *parts, int count, off_t at, int flags),
        file, parts, count, at, flags)
WRITING(AS_PLAIN, pwritev64v2, (int file, const struct iovec *parts, int count, off64_t at, int flags),
        file, parts, count, at, flags)
COPYING(AS_WORD, sendfile, (int to, int from, off_t *at, size_t bytes), to, from, at, bytes)
COPYING(AS_PLAIN, sendfile64, (int to, int from, off64_t *at, size_t bytes), to, from, at, bytes)
COPYING(AS_PLAIN, copy_file_range, (int from, off64_t *from_at, int to, off64_t *to_at, size_t bytes, unsigned flags),
        from, from_at, to, to_at, bytes, flags)
COPYING(AS_SPLICE, splice, (int from, off64_t *from_at, int to, off64_t *to_at, size_t bytes, unsigned flags),
        from, from_at, to, to_at, bytes, flags)
BLOCKING(int, msync, (void *data, size_t bytes, int flags), data, bytes, flags)
BLOCKING_WORD(int, connect, (int socket, __CONST_SOCKADDR_ARG peer, socklen_t length), socket, peer, length)

#undef WAIT_CALL
#define WAIT_CALL(call) WITH_DESCRIPTOR(SIGNALS_RESTARTING(call), -1)
BLOCKING_WORD(int, accept, (int socket, __SOCKADDR_ARG peer, socklen_t *length), socket, peer, length)
BLOCKING(int, accept4, (int socket, __SOCKADDR_ARG peer, socklen_t *length, int flags), socket, peer, length, flags)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_WRITE, file, ONE_PART, 0)
WRITING(AS_WORD, write, (int file, const void *data, size_t bytes), file, data, bytes)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_WRITE, file, parts, count, 0)
WRITING(AS_PLAIN, writev, (int file, const struct iovec *parts, int count), file, parts, count)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_SEND, file, ONE_PART, flags)
WRITING(AS_WORD, send, (int file, const void *data, size_t bytes, int flags), file, data, bytes, flags)
WRITING(AS_PLAIN, sendto,
        (int file, const void *data, size_t bytes, int flags, __CONST_SOCKADDR_ARG peer, socklen_t length),
        file, data, bytes, flags, peer, length)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_SEND, file, message->msg_iov, message->msg_iovlen, flags)
WRITING(AS_PLAIN, sendmsg, (int file, const struct msghdr *message, int flags), file, message, flags)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_RECEIVE, file, ONE_PART, flags)
READING(AS_WORD, recv, (int file, void *data, size_t bytes, int flags), file, data, bytes, flags)
READING(AS_PLAIN, __recv_chk, (int file, void *data, size_t bytes, size_t room, int flags),
        file, data, bytes, room, flags)
READING(AS_PLAIN, recvfrom, (int file, void *data, size_t bytes, int flags, __SOCKADDR_ARG peer, socklen_t *length),
        file, data, bytes, flags, peer, length)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_RECEIVE, file, message->msg_iov, message->msg_iovlen, flags)
READING(AS_PLAIN, recvmsg, (int file, struct msghdr *message, int flags), file, message, flags)
// clang-format on
