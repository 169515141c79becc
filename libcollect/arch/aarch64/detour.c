/* Not supported. */
#include "libcollect/arch/detour.h"

#define UNSUPPORTED "that works only on x86-64"

const char *detour_start(uint8_t *(*arrive)(struct detour *detour))
{
    (void)arrive;
    return UNSUPPORTED;
}

const char *detour_prepare(struct detour *detour, size_t function_bytes, void *stub)
{
    (void)detour, (void)function_bytes, (void)stub;
    return UNSUPPORTED;
}

void detour_set(const struct detour *detour, bool is_taken)
{
    (void)detour, (void)is_taken;
}
