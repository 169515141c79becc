#include "libcollect/arch/opcodes.h"

#include "libcollect/arch/x86_64/encodings.h"

#include <string.h>

#define JUMP_IF_MASK 0xf0ff

static unsigned two_bytes(const uint8_t *code)
{
    return code[0] | code[1] << 8;
}

/* Where the distance that ends at `end` leads. */
static uintptr_t reached_from(const uint8_t *end)
{
    int32_t distance;
    memcpy(&distance, end - sizeof distance, sizeof distance);
    return (uintptr_t)end + distance;
}

struct destination opcodes_call_before(const uint8_t *start, const uint8_t *end)
{
    if (end - start >= 1 + DISTANCE_BYTES && end[-1 - DISTANCE_BYTES] == ENCODING_CALL)
        return (struct destination){.address = reached_from(end)};
    if (end - start >= 2 + DISTANCE_BYTES &&
        two_bytes(end - 2 - DISTANCE_BYTES) == ENCODING_CALL_THROUGH_SLOT)
        return (struct destination){.slot = reached_from(end)};
    return (struct destination){0};
}

/* The length of the indirect call that starts here, or 0. */
static int indirect_call_bytes(const uint8_t *code)
{
    unsigned mode = code[1] >> 6, base = code[1] & 7;
    if (!encodings_show_indirect_call(code))
        return 0;
    if (mode == 3)
        return 2;
    int bytes = base == 4 ? 3 : 2;
    return bytes + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

bool opcodes_indirect_call_before(const uint8_t *start, const uint8_t *end)
{
    for (int bytes = 2; bytes <= OPCODES_LOOK_BACK_BYTES && bytes <= end - start; bytes++)
        if (indirect_call_bytes(end - bytes) == bytes)
            return true;
    return false;
}

bool opcodes_wait_before(const uint8_t *start, const uint8_t *end)
{
    return end - start >= 2 &&
           (two_bytes(end - 2) == ENCODING_PAUSE || two_bytes(end - 2) == ENCODING_SYSCALL);
}

struct destination opcodes_next_jump(const uint8_t **start, const uint8_t *end, uintptr_t *last_byte)
{
    while (end - *start > DISTANCE_BYTES) {
        const uint8_t *at = (*start)++;
        bool is_plain = at[0] == ENCODING_JUMP, has_slot = two_bytes(at) == ENCODING_JUMP_THROUGH_SLOT;
        int bytes = (is_plain ? 1 : 2) + DISTANCE_BYTES;
        if (end - at < bytes || !(is_plain || has_slot || (two_bytes(at) & JUMP_IF_MASK) == ENCODING_JUMP_IF))
            continue;
        *last_byte = (uintptr_t)at + bytes - 1;
        uintptr_t reached = reached_from(at + bytes);
        if (reached)
            return has_slot ? (struct destination){.slot = reached}
                            : (struct destination){.address = reached};
    }
    return (struct destination){0};
}

uintptr_t opcodes_stub_slot(const uint8_t *start, const uint8_t *end)
{
    const uint32_t end_branch = ENCODING_END_BRANCH;
    if (end - start >= (long)sizeof end_branch && memcmp(start, &end_branch, sizeof end_branch) == 0)
        start += sizeof end_branch;
    start += start < end && *start == ENCODING_BOUND_PREFIX;
    bool is_stub = end - start >= 2 + DISTANCE_BYTES && two_bytes(start) == ENCODING_JUMP_THROUGH_SLOT;
    return is_stub ? reached_from(start + 2 + DISTANCE_BYTES) : 0;
}
