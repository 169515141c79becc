/* The instructions that spot recognises or writes without Zydis. Those of several bytes are little-endian. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Each of these is followed by a distance from the instruction's end. */
#define ENCODING_CALL 0xe8
#define ENCODING_JUMP 0xe9
#define ENCODING_JUMP_IF 0x800f /* the lower four bits of its second byte are the condition */
#define ENCODING_CALL_THROUGH_SLOT 0x15ff
#define ENCODING_JUMP_THROUGH_SLOT 0x25ff
#define ENCODING_PUSH_SLOT 0x35ff
#define DISTANCE_BYTES 4

/* And these by a distance of one byte. */
#define ENCODING_SHORT_JUMP 0xeb
#define ENCODING_SHORT_JUMP_IF 0x70 /* the lower four bits are the condition */

#define ENCODING_JUMP_TO_ITSELF 0xfeeb
#define ENCODING_PAUSE 0x90f3
#define ENCODING_SYSCALL 0x050f
#define ENCODING_END_BRANCH 0xfa1e0ff3U
#define ENCODING_BOUND_PREFIX 0xf2

/* Padding between functions starts with one of these. */
#define ENCODING_BREAKPOINT 0xcc
#define ENCODING_SIZE_PREFIX 0x66
#define ENCODING_LONG_NOP 0x1f0f

/* Reads two bytes: it is member 2 of the group of opcode 0xff. */
static inline bool encodings_show_indirect_call(const uint8_t *code)
{
    return code[0] == 0xff && (code[1] >> 3 & 7) == 2;
}
