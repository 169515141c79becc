/* Recognises a few instructions by their bytes, without a decoder: other bytes may look like them. Nothing
 * outside `start` to `end` is read. Where a processor's are not known, none is ever found. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Enough to hold any call that is recognised. */
#define OPCODES_LOOK_BACK_BYTES 7

/* And any stub. */
#define OPCODES_STUB_BYTES 16

/* At most one is set, and neither if there is no such instruction. */
struct destination {
    uintptr_t address;
    uintptr_t slot; /* holds the address */
};

/* Of the call that ends at `end`, if that says where it goes. */
struct destination opcodes_call_before(const uint8_t *start, const uint8_t *end);

/* Whether a call through a register or through memory ends there. */
bool opcodes_indirect_call_before(const uint8_t *start, const uint8_t *end);

/* Whether a system call ends there, or the hint that a thread gives as it spins. */
bool opcodes_wait_before(const uint8_t *start, const uint8_t *end);

/* Of the next jump from `*start` on that could reach another function, with or without a condition. Moves
 * `*start` on for the next search, and sets `*last_byte` to that of the jump. */
struct destination opcodes_next_jump(const uint8_t **start, const uint8_t *end, uintptr_t *last_byte);

/* The slot through which the stub of a procedure linkage table at `start` jumps; 0 if that is no stub. */
uintptr_t opcodes_stub_slot(const uint8_t *start, const uint8_t *end);
