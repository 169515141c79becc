/* Calls on files that move no bytes. Programs that were built before glibc 2.33 call __xstat and its kin. */
#include "libcollect/signals/signals.h"
#include "wrappers/libc/blocking/file_calls.h"

#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define WAIT_CALL SIGNALS_RESTARTING

static void count_named(const struct file_call *call, int folder, const char *path, int result)
{
    file_call_count(call, io_object_named(call->wait.thread, folder, path, result == 0), IO_OTHER_METADATA,
                    0);
}

static int renamed(int result)
{
    if (result == 0)
        io_doubt_names();
    return result;
}

#define AS_FALLOCATE(...) IN_VERSION(FALLOCATE_VERSION, __VA_ARGS__)

#define ON_FILE(export, ...) ON_DESCRIPTOR(export, IO_OTHER_METADATA, __VA_ARGS__)
#define ON_NAME_IN(folder, export, name, parameters, ...) \
    export(name, int, parameters, NO_OBJECT, count_named(&file_call, folder, path, result), __VA_ARGS__)
#define ON_NAME(...) ON_NAME_IN(AT_FDCWD, __VA_ARGS__)
#define ON_NAME_AT(...) ON_NAME_IN(folder, __VA_ARGS__)

// clang-format off
ON_DESCRIPTOR(AS_PLAIN, IO_SYNC, int, fsync, (int file), file)
ON_DESCRIPTOR(AS_PLAIN, IO_SYNC, int, fdatasync, (int file), file)
ON_DESCRIPTOR(AS_PLAIN, IO_SYNC, int, syncfs, (int file), file)
ON_DESCRIPTOR(AS_PLAIN, IO_SYNC, int, sync_file_range, (int file, off64_t at, off64_t bytes, unsigned flags),
              file, at, bytes, flags)

ON_FILE(AS_PLAIN, off_t, lseek, (int file, off_t offset, int whence), file, offset, whence)
ON_FILE(AS_PLAIN, off64_t, lseek64, (int file, off64_t offset, int whence), file, offset, whence)
ON_FILE(AS_PLAIN, int, ftruncate, (int file, off_t bytes), file, bytes)
ON_FILE(AS_PLAIN, int, ftruncate64, (int file, off64_t bytes), file, bytes)
ON_FILE(AS_FALLOCATE, int, fallocate, (int file, int mode, off_t at, off_t bytes), file, mode, at, bytes)
ON_FILE(AS_PLAIN, int, fallocate64, (int file, int mode, off64_t at, off64_t bytes), file, mode, at, bytes)
ON_FILE(AS_PLAIN, int, posix_fallocate, (int file, off_t at, off_t bytes), file, at, bytes)
ON_FILE(AS_PLAIN, int, posix_fallocate64, (int file, off64_t at, off64_t bytes), file, at, bytes)
ON_FILE(AS_WORD, int, flock, (int file, int operation), file, operation)
ON_FILE(AS_PLAIN, int, lockf, (int file, int operation, off_t bytes), file, operation, bytes)

ON_FILE(FROM_2_33, int, fstat, (int file, struct stat *status), file, status)
ON_FILE(FROM_2_33, int, fstat64, (int file, struct stat64 *status), file, status)
ON_NAME(FROM_2_33, stat, (const char *path, struct stat *status), path, status)
ON_NAME(FROM_2_33, stat64, (const char *path, struct stat64 *status), path, status)
ON_NAME(FROM_2_33, lstat, (const char *path, struct stat *status), path, status)
ON_NAME(FROM_2_33, lstat64, (const char *path, struct stat64 *status), path, status)
ON_NAME_AT(FROM_2_33, fstatat, (int folder, const char *path, struct stat *status, int flags), folder, path, status, flags)
ON_NAME_AT(FROM_2_33, fstatat64, (int folder, const char *path, struct stat64 *status, int flags),
           folder, path, status, flags)
ON_FILE(AS_WORD, int, __fxstat, (int form, int file, struct stat *status), form, file, status)
ON_FILE(AS_WORD, int, __fxstat64, (int form, int file, struct stat64 *status), form, file, status)
ON_NAME(AS_WORD, __xstat, (int form, const char *path, struct stat *status), form, path, status)
ON_NAME(AS_WORD, __xstat64, (int form, const char *path, struct stat64 *status), form, path, status)
ON_NAME(AS_WORD, __lxstat, (int form, const char *path, struct stat *status), form, path, status)
ON_NAME(AS_WORD, __lxstat64, (int form, const char *path, struct stat64 *status), form, path, status)
ON_NAME_AT(FROM_2_28, statx, (int folder, const char *path, int flags, unsigned wanted, void *status),
           folder, path, flags, wanted, status)

ON_NAME(AS_WORD, access, (const char *path, int mode), path, mode)
ON_NAME(AS_WORD, truncate, (const char *path, off_t bytes), path, bytes)
ON_NAME(AS_PLAIN, truncate64, (const char *path, off64_t bytes), path, bytes)
ON_NAME(AS_WORD, mkdir, (const char *path, mode_t mode), path, mode)
ON_NAME_AT(AS_PLAIN, mkdirat, (int folder, const char *path, mode_t mode), folder, path, mode)
ON_NAME(AS_WORD, rmdir, (const char *path), path)
ON_NAME(AS_WORD, unlink, (const char *path), path)
ON_NAME_AT(AS_PLAIN, unlinkat, (int folder, const char *path, int flags), folder, path, flags)
ON_NAME(AS_WORD, remove, (const char *path), path)
// clang-format on

/* Of its many uses, only locks go to the file system. Its last argument is a word, if it has one. */
#define LOCKING(name)                                                                                       \
    DECLARE_FILE_CALL(name, name);                                                                          \
    EXPORT int name(int file, int command, ...)                                                             \
    {                                                                                                       \
        va_list rest;                                                                                       \
        va_start(rest, command);                                                                            \
        void *argument = va_arg(rest, void *);                                                              \
        va_end(rest);                                                                                       \
        __typeof__(&(name)) real = blocking_real(&name##_call);                                             \
        if (command != F_SETLK && command != F_SETLKW && command != F_OFD_SETLK && command != F_OFD_SETLKW) \
            return real(file, command, argument);                                                           \
        FORWARD_FILE_CALL(real, file_call_object(&file_call, file),                                         \
                          file_call_count(&file_call, object, IO_OTHER_METADATA, 0), file, command,         \
                          argument);                                                                        \
    }
LOCKING(fcntl)
LOCKING(fcntl64)

// clang-format off
#undef WAIT_CALL
#define WAIT_CALL(call) renamed(SIGNALS_RESTARTING(call))
ON_NAME(AS_WORD, rename, (const char *path, const char *to), path, to)
ON_NAME_AT(AS_PLAIN, renameat, (int folder, const char *path, int to_folder, const char *to), folder, path, to_folder, to)
ON_NAME_AT(FROM_2_28, renameat2, (int folder, const char *path, int to_folder, const char *to, unsigned flags),
           folder, path, to_folder, to, flags)
// clang-format on
