/* Calls, jumps and stubs are not supported. */
#include "libcollect/arch/opcodes.h"

#include "libcollect/arch/aarch64/encodings.h"

#include <string.h>

struct destination opcodes_call_before(const uint8_t *start, const uint8_t *end)
{
    (void)start, (void)end;
    return (struct destination){0};
}

bool opcodes_indirect_call_before(const uint8_t *start, const uint8_t *end)
{
    (void)start, (void)end;
    return false;
}

bool opcodes_wait_before(const uint8_t *start, const uint8_t *end)
{
    uint32_t instruction = 0;
    if (end - start >= (long)sizeof instruction)
        memcpy(&instruction, end - sizeof instruction, sizeof instruction);
    return instruction == ENCODING_YIELD || instruction == ENCODING_SVC;
}

struct destination opcodes_next_jump(const uint8_t **start, const uint8_t *end, uintptr_t *last_byte)
{
    (void)start, (void)end, (void)last_byte;
    return (struct destination){0};
}

uintptr_t opcodes_stub_slot(const uint8_t *start, const uint8_t *end)
{
    (void)start, (void)end;
    return 0;
}
