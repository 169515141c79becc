/* The usual calls that make a descriptor without blocking. */
#include "wrappers/libc/descriptors.h"

#include "libcollect/base/interpose.h"

#include <dirent.h>
#include <sys/socket.h>
#include <unistd.h>

/* Hidden, since a library of the program's may have its own use for such a word. */
#define MAKING(type, name, failure, parameters, ...)              \
    EXPORT type spot_wrap_##name parameters                       \
    {                                                             \
        return WITH_DESCRIPTOR(REAL(name)(__VA_ARGS__), failure); \
    }                                                             \
    EXPORT_AS(spot_wrap_##name, name, FIRST_LIBC_VERSION)

// clang-format off
MAKING(int, dup, -1, (int file), file)
MAKING(int, pipe, -1, (int ends[2]), ends)
MAKING(int, socket, -1, (int family, int type, int protocol), family, type, protocol)
MAKING(int, socketpair, -1, (int family, int type, int protocol, int ends[2]), family, type, protocol, ends)
MAKING(DIR *, opendir, NULL, (const char *path), path)
// clang-format on

EXPORT int pipe2(int ends[2], int flags)
{
    return WITH_DESCRIPTOR(REAL(pipe2)(ends, flags), -1);
}
