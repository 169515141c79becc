/* Files, pipes and sockets. The _chk functions are what a program built with _FORTIFY_SOURCE calls. */
#include "wrappers/libc/blocking/blocking.h"
#include "wrappers/libc/blocking/transfers.h"
#include "wrappers/libc/code.h"
#include "wrappers/libc/descriptors.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#define WAIT_KIND WAIT_FOR_WORLD
#define WAIT_CALL SIGNALS_RESTARTING

#define ONE_PART (&(struct iovec){(void *)data, bytes}), 1

/* Streams are timed only when the call must go past their buffer. glibc's getc and putc macros read the same
 * fields, so they cannot change. */
static bool has_input(const FILE *stream, size_t bytes)
{
    return bytes == 0 || stream->_IO_read_end - stream->_IO_read_ptr >= (ptrdiff_t)bytes;
}

static bool has_room(const FILE *stream, size_t bytes)
{
    return bytes == 0 || stream->_IO_write_end - stream->_IO_write_ptr >= (ptrdiff_t)bytes;
}

/* A longer line may cross the end of the buffer unnoticed; a wait for its rest is then unattributed. */
#define USUAL_LINE_BYTES 256

static FILE *opened_stream(FILE *stream, const char *path, const char *mode)
{
    if (stream && (mode[0] != 'r' || mode[1] == '+' || (mode[1] && mode[2] == '+')))
        code_note_written_file(stream->_fileno, path, false);
    return stream;
}

static int opened_file(int file, const char *path, int flags)
{
    if (file >= 0 && (flags & O_ACCMODE) != O_RDONLY)
        code_note_written_file(file, path, false);
    return file;
}

// clang-format off
BLOCKING_WORD(ssize_t, read, (int file, void *data, size_t bytes), file, data, bytes)
BLOCKING(ssize_t, __read_chk, (int file, void *data, size_t bytes, size_t room), file, data, bytes, room)
BLOCKING(ssize_t, pread, (int file, void *data, size_t bytes, off_t at), file, data, bytes, at)
BLOCKING(ssize_t, pread64, (int file, void *data, size_t bytes, off64_t at), file, data, bytes, at)
BLOCKING(ssize_t, pwrite, (int file, const void *data, size_t bytes, off_t at), file, data, bytes, at)
BLOCKING(ssize_t, pwrite64, (int file, const void *data, size_t bytes, off64_t at), file, data, bytes, at)
BLOCKING(ssize_t, readv, (int file, const struct iovec *parts, int count), file, parts, count)
BLOCKING(ssize_t, preadv, (int file, const struct iovec *parts, int count, off_t at), file, parts, count, at)
BLOCKING(ssize_t, pwritev, (int file, const struct iovec *parts, int count, off_t at), file, parts, count, at)
BLOCKING(ssize_t, preadv64, (int file, const struct iovec *parts, int count, off64_t at), file, parts, count, at)
BLOCKING(ssize_t, pwritev64, (int file, const struct iovec *parts, int count, off64_t at), file, parts, count, at)
BLOCKING(int, fsync, (int file), file)
BLOCKING(int, fdatasync, (int file), file)
BLOCKING_WORD(int, flock, (int file, int operation), file, operation)
BLOCKING(int, lockf, (int file, int operation, off_t bytes), file, operation, bytes)
BLOCKING(int, msync, (void *data, size_t bytes, int flags), data, bytes, flags)
BLOCKING_WORD(int, connect, (int socket, __CONST_SOCKADDR_ARG peer, socklen_t length), socket, peer, length)

#undef WAIT_CALL
#define WAIT_CALL(call) WITH_DESCRIPTOR(SIGNALS_RESTARTING(call), -1)
BLOCKING_WORD(int, accept, (int socket, __SOCKADDR_ARG peer, socklen_t *length), socket, peer, length)
BLOCKING(int, accept4, (int socket, __SOCKADDR_ARG peer, socklen_t *length, int flags), socket, peer, length, flags)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_WRITE, file, ONE_PART, 0)
BLOCKING_WORD(ssize_t, write, (int file, const void *data, size_t bytes), file, data, bytes)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_WRITE, file, parts, count, 0)
BLOCKING(ssize_t, writev, (int file, const struct iovec *parts, int count), file, parts, count)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_SEND, socket, ONE_PART, flags)
BLOCKING_WORD(ssize_t, send, (int socket, const void *data, size_t bytes, int flags), socket, data, bytes, flags)
BLOCKING(ssize_t, sendto,
         (int socket, const void *data, size_t bytes, int flags, __CONST_SOCKADDR_ARG peer, socklen_t length),
         socket, data, bytes, flags, peer, length)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_SEND, socket, message->msg_iov, message->msg_iovlen, flags)
BLOCKING(ssize_t, sendmsg, (int socket, const struct msghdr *message, int flags), socket, message, flags)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_RECEIVE, socket, ONE_PART, flags)
BLOCKING_WORD(ssize_t, recv, (int socket, void *data, size_t bytes, int flags), socket, data, bytes, flags)
BLOCKING(ssize_t, __recv_chk, (int socket, void *data, size_t bytes, size_t room, int flags),
         socket, data, bytes, room, flags)
BLOCKING(ssize_t, recvfrom, (int socket, void *data, size_t bytes, int flags, __SOCKADDR_ARG peer, socklen_t *length),
         socket, data, bytes, flags, peer, length)

#undef WAIT_CALL
#define WAIT_CALL(call) TRANSFER(call, TRANSFER_RECEIVE, socket, message->msg_iov, message->msg_iovlen, flags)
BLOCKING(ssize_t, recvmsg, (int socket, struct msghdr *message, int flags), socket, message, flags)

#undef WAIT_CALL
#define WAIT_CALL(call) opened_stream(WITH_DESCRIPTOR(call, NULL), path, mode)
BLOCKING(FILE *, fopen, (const char *path, const char *mode), path, mode)
BLOCKING(FILE *, fopen64, (const char *path, const char *mode), path, mode)

/* These have done something when they fail, and cannot be made again. */
#undef WAIT_CALL
#define WAIT_CALL(call) (call)
BLOCKING_WORD(int, close, (int file), file)
BLOCKING(int, fclose, (FILE *stream), stream)
BLOCKING(int, pclose, (FILE *stream), stream)
BLOCKING(int, fflush, (FILE *stream), stream)
BLOCKING_UNLESS(has_input(stream, size * count), size_t, fread, (void *data, size_t size, size_t count, FILE *stream),
                data, size, count, stream)
BLOCKING_UNLESS(has_input(stream, size * count), size_t, __fread_chk,
                (void *data, size_t room, size_t size, size_t count, FILE *stream), data, room, size, count, stream)
BLOCKING_UNLESS(has_room(stream, size * count), size_t, fwrite,
                (const void *data, size_t size, size_t count, FILE *stream), data, size, count, stream)
BLOCKING_UNLESS(bytes <= 1 || has_input(stream, USUAL_LINE_BYTES), char *, fgets,
                (char *line, int bytes, FILE *stream), line, bytes, stream)
BLOCKING_UNLESS(has_input(stream, USUAL_LINE_BYTES), ssize_t, __getdelim,
                (char **line, size_t *room, int end, FILE *stream), line, room, end, stream)
// clang-format on

#undef WAIT_CALL
#define WAIT_CALL(call) opened_file(WITH_DESCRIPTOR(SIGNALS_RESTARTING(call), -1), path, flags)

/* The last parameter, the mode, is there only when a file may be created. */
#define OPENING(wrapper, name, parameters, ...)                            \
    DECLARE_BLOCKING(wrapper, name, NULL);                                 \
    EXPORT int wrapper parameters                                          \
    {                                                                      \
        va_list rest;                                                      \
        va_start(rest, flags);                                             \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0; \
        va_end(rest);                                                      \
        FORWARD_BLOCKING(wrapper, false, __VA_ARGS__, flags, mode);        \
    }

OPENING(spot_wrap_open, open, (const char *path, int flags, ...), path)
EXPORT_AS(spot_wrap_open, open, FIRST_LIBC_VERSION)
OPENING(open64, open64, (const char *path, int flags, ...), path)
OPENING(openat, openat, (int folder, const char *path, int flags, ...), folder, path)
OPENING(openat64, openat64, (int folder, const char *path, int flags, ...), folder, path)
