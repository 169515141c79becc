/* Preloaded beside spot, it replaces functions of libc by ones that spot must not call, as libfaketime does.
 */
#include <stdlib.h>
#include <string.h>

#define TRAP(name)                         \
    void trap_##name(void) __asm__(#name); \
    void trap_##name(void)                 \
    {                                      \
        abort();                           \
    }

TRAP(clone)
TRAP(memcpy)
TRAP(memmove)
TRAP(memset)
TRAP(stpcpy)
TRAP(strstr)
TRAP(strlen)
TRAP(qsort)
TRAP(pthread_setspecific)
