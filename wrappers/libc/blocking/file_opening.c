/* Calls that open and close files. Every way to close a descriptor must be here, or a later file of that
 * number would be taken for the old one. */
#include "libcollect/signals/signals.h"
#include "wrappers/libc/blocking/file_calls.h"
#include "wrappers/libc/code.h"
#include "wrappers/libc/descriptors.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WAIT_KIND WAIT_FOR_WORLD

static int descriptor_of(const FILE *stream)
{
    return stream ? stream->_fileno : -1;
}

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

#define OPENING(export, name, parameters, ...) \
    export(name, int, parameters, NO_OBJECT, file_call_count_open(&file_call, result, path), __VA_ARGS__)

#define OPENING_STREAM(export, name, path, parameters, ...) \
    export(name, FILE *, parameters, NO_OBJECT,             \
           file_call_count_open(&file_call, descriptor_of(result), path), __VA_ARGS__)

/* The last parameter, the mode, is there only when a file may be created. */
#define OPENING_WITH_MODE(wrapper, name, parameters, ...)                                               \
    DECLARE_FILE_CALL(wrapper, name);                                                                   \
    EXPORT int wrapper parameters                                                                       \
    {                                                                                                   \
        va_list rest;                                                                                   \
        va_start(rest, flags);                                                                          \
        mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(rest, mode_t) : 0;                              \
        va_end(rest);                                                                                   \
        __typeof__(&(wrapper)) real = blocking_real(&wrapper##_call);                                   \
        FORWARD_FILE_CALL(real, NO_OBJECT, file_call_count_open(&file_call, result, path), __VA_ARGS__, \
                          flags, mode);                                                                 \
    }

// clang-format off
#define WAIT_CALL(call) opened_file(WITH_DESCRIPTOR(SIGNALS_RESTARTING(call), -1), path, flags)
OPENING_WITH_MODE(spot_wrap_open, open, (const char *path, int flags, ...), path)
EXPORT_AS(spot_wrap_open, open, FIRST_LIBC_VERSION)
OPENING_WITH_MODE(open64, open64, (const char *path, int flags, ...), path)
OPENING_WITH_MODE(openat, openat, (int folder, const char *path, int flags, ...), folder, path)
OPENING_WITH_MODE(openat64, openat64, (int folder, const char *path, int flags, ...), folder, path)
OPENING(AS_PLAIN, __open_2, (const char *path, int flags), path, flags)
OPENING(AS_PLAIN, __open64_2, (const char *path, int flags), path, flags)
OPENING(AS_PLAIN, __openat_2, (int folder, const char *path, int flags), folder, path, flags)
OPENING(AS_PLAIN, __openat64_2, (int folder, const char *path, int flags), folder, path, flags)

#undef WAIT_CALL
#define WAIT_CALL(call) opened_file(WITH_DESCRIPTOR(SIGNALS_RESTARTING(call), -1), path, O_WRONLY)
OPENING(AS_WORD, creat, (const char *path, mode_t mode), path, mode)
OPENING(AS_PLAIN, creat64, (const char *path, mode_t mode), path, mode)

#undef WAIT_CALL
#define WAIT_CALL(call) opened_stream(WITH_DESCRIPTOR(call, NULL), path, mode)
OPENING_STREAM(AS_PLAIN, fopen, path, (const char *path, const char *mode), path, mode)
OPENING_STREAM(AS_PLAIN, fopen64, path, (const char *path, const char *mode), path, mode)

/* All that follow have done something when they fail, and cannot be made again. */
#undef WAIT_CALL
#define WAIT_CALL(call) (call)
OPENING(AS_PLAIN, mkstemp, (char *path), path)
OPENING(AS_PLAIN, mkstemp64, (char *path), path)
OPENING(AS_PLAIN, mkostemp, (char *path, int flags), path, flags)
OPENING(AS_PLAIN, mkostemp64, (char *path, int flags), path, flags)
OPENING_STREAM(AS_WORD, tmpfile, NULL, (void), )
OPENING_STREAM(AS_PLAIN, tmpfile64, NULL, (void), )

#undef WAIT_CALL
#define WAIT_CALL(call) FORGETTING(descriptor_of(stream), descriptor_of(stream), call)
OPENING_STREAM(AS_PLAIN, freopen, path, (const char *path, const char *mode, FILE *stream), path, mode, stream)
OPENING_STREAM(AS_PLAIN, freopen64, path, (const char *path, const char *mode, FILE *stream), path, mode, stream)
BLOCKING(int, pclose, (FILE *stream), stream)

/* Closing what was never used is not counted, since some programs close every possible number. */
#undef WAIT_CALL
#define WAIT_CALL(call) FORGETTING(file, file, call)
AS_WORD(close, int, (int file), io_object_if_known(file), file_call_count(&file_call, object, IO_OTHER_METADATA, 0), file)
// clang-format on

/* A plain stream is closed through streams.c, where that is counted. This is for all others. */
EXPORT int fclose(FILE *stream)
{
    int file = stream->_fileno, result = REAL(fclose)(stream);
    io_forget_descriptors(file, file);
    return result;
}

EXPORT int spot_wrap_closedir(DIR *folder)
{
    int file = folder ? dirfd(folder) : -1;
    return FORGETTING(file, file, REAL(closedir)(folder));
}
EXPORT_AS(spot_wrap_closedir, closedir, FIRST_LIBC_VERSION)

EXPORT int dup2(int from, int file)
{
    return FORGETTING(file, file, REAL(dup2)(from, file));
}

EXPORT int dup3(int from, int file, int flags)
{
    return FORGETTING(file, file, REAL(dup3)(from, file, flags));
}

DECLARE_FILE_CALL(spot_wrap_close_range, close_range);
EXPORT int spot_wrap_close_range(unsigned first, unsigned last, int flags)
{
    __typeof__(&spot_wrap_close_range) real = blocking_real(&spot_wrap_close_range_call);
    return FORGETTING(first, last, real(first, last, flags));
}
EXPORT_AS(spot_wrap_close_range, close_range, "GLIBC_2.34")

DECLARE_FILE_CALL(spot_wrap_closefrom, closefrom);
EXPORT void spot_wrap_closefrom(int first)
{
    __typeof__(&spot_wrap_closefrom) real = blocking_real(&spot_wrap_closefrom_call);
    (void)FORGETTING(first > 0 ? first : 0, UINT_MAX, (real(first), 0));
}
EXPORT_AS(spot_wrap_closefrom, closefrom, "GLIBC_2.34")
