/* The code that takes a call from a function's first bytes to spot, by way of a stub near the function, and
 * back with every register as it was. The caller sees to the protection of pages. */
#pragma once

#include "libcollect/arch/processor.h"

#include <stddef.h>

#define DETOUR_STUB_BYTES 32

struct detour {
    uint8_t *entry; /* of the function */
    uint8_t original[DETOUR_JUMP_BYTES], jump[DETOUR_JUMP_BYTES];
    bool may_be_reentered; /* a running call may come back to those bytes */
};

/* A call that takes a detour goes to `arrive`, and on at the address which that returns. Returns NULL, or the
 * reason why this processor has no detours; then nothing below may be called. */
const char *detour_start(uint8_t *(*arrive)(struct detour *detour));

/* Fills a detour whose entry is set, and writes its stub. Returns NULL, or the reason why it cannot. */
const char *detour_prepare(struct detour *detour, size_t function_bytes, void *stub);

/* Puts the jump in place, or the original bytes. A thread that calls the function meanwhile waits. */
void detour_set(const struct detour *detour, bool is_taken);
