/* mlockall() would count spot's memory towards the program's limit, and fill it with pages that are never
 * used. */
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

#ifndef MCL_ONFAULT
#define MCL_ONFAULT 4
#endif

/* Like mlockall(), this passes over what cannot be filled. */
static void lock_programs_part(uintptr_t low, uintptr_t high, int flags)
{
    while (low < high) {
        struct memory_range own = memory_next_range(low);
        uintptr_t end = MIN(own.low > low ? own.low : own.high, high);
        if (own.low <= low)
            KERNEL(munlock, low, end - low);
        else
            KERNEL(mlock2, low, end - low, flags & MCL_ONFAULT ? MLOCK_ONFAULT : 0);
        low = end;
    }
}

/* Each line of the list of mappings starts with "low-high ". */
static void lock_listed(long list, int flags)
{
    uintptr_t bounds[2] = {0};
    unsigned field = 0;
    char text[512] = "";
    for (long got; (got = KERNEL(read, list, text, sizeof text)) > 0;) {
        for (const char *next = text; next < text + got; next++) {
            if (*next == '\n') {
                lock_programs_part(bounds[0], bounds[1], flags);
                bounds[0] = bounds[1] = field = 0;
            } else if (*next == '-' || *next == ' ') {
                field++;
            } else if (field < 2) {
                bounds[field] = bounds[field] * 16 + (*next <= '9' ? *next - '0' : *next - 'a' + 10);
            }
        }
    }
}

/* Whether the kernel would agree without spot. If so, it has locked everything or nothing, and filled
 * nothing. */
static bool may_lock(int flags)
{
    long result = KERNEL(mlockall, flags | MCL_ONFAULT);
    if (result != -ENOMEM)
        return result == 0;
    struct rlimit limit = {0};
    KERNEL(prlimit64, 0, RLIMIT_MEMLOCK, 0, &limit);
    return memory_of_process().mapped_bytes - memory_taken_bytes() <= limit.rlim_cur &&
           KERNEL(munlockall) == 0;
}

EXPORT int mlockall(int flags)
{
    if (flags & MCL_FUTURE)
        memory_avoid_locks();
    long list = flags & MCL_CURRENT ? KERNEL(openat, AT_FDCWD, "/proc/self/maps", O_RDONLY | O_CLOEXEC) : -1;
    bool locks = list >= 0 && may_lock(flags);
    /* On its own this flag leaves the present mappings as they are. */
    if (locks && (flags & MCL_FUTURE))
        KERNEL(mlockall, flags & ~MCL_CURRENT);
    if (locks)
        lock_listed(list, flags);
    if (list >= 0)
        KERNEL(close, list);
    return locks ? 0 : REAL(mlockall)(flags);
}
