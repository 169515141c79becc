#include "wrappers/libc/blocking/blocking.h"

#include <dlfcn.h>
#include <errno.h>

/* Another preloaded library may come next, and it will have no versions. So a version is asked for only when
 * the plain name leads to the library that has it. */
static void *find_version(void *plain, const char *name, const char *version)
{
    int saved_errno = errno;
    void *versioned = dlvsym(RTLD_NEXT, name, version);
    Dl_info plain_place, versioned_place;
    bool same_library = versioned && dladdr(plain, &plain_place) && dladdr(versioned, &versioned_place) &&
                        plain_place.dli_fbase == versioned_place.dli_fbase;
    errno = saved_errno;
    return same_library ? versioned : plain;
}

/* A newer libc may keep a function only for programs that were linked with an older one. */
static void *find_withdrawn(const char *name)
{
    int saved_errno = errno;
    void *real = dlvsym(RTLD_NEXT, name, FIRST_LIBC_VERSION);
    dlerror();
    errno = saved_errno;
    return real;
}

void *blocking_resolve(struct blocking_call *call)
{
    void *real = interpose_find(call->name);
    if (real && call->version)
        real = find_version(real, call->name, call->version);
    else if (!real)
        real = find_withdrawn(call->name);
    __atomic_store_n(&call->real, real, __ATOMIC_RELAXED);
    return real;
}

__attribute__((constructor(101))) static void resolve_all(void)
{
    FOR_EACH_REGISTERED (blocking_calls, entry)
        blocking_real((struct blocking_call *)*entry);
}
