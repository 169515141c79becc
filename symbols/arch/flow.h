/* The instructions of one function and where each may lead. The instruction set sits behind this interface.
 */
#pragma once

#include "symbols/binary/binary.h"
#include "symbols/binary/span.h"

/* What an instruction computes, whatever its width. */
enum operation {
    OPERATION_ADD = 1 << 0, /* or minimum, or maximum */
    OPERATION_MULTIPLY = 1 << 1,
    OPERATION_DIVIDE = 1 << 2,
    OPERATION_ROOT = 1 << 3,
    OPERATION_STORE = 1 << 4,
    OPERATION_CALL = 1 << 5,
    OPERATION_LOAD = 1 << 6
};

struct step {
    struct span span;
    uint64_t target; /* of a direct jump; else 0 */
    bool falls_through;
    bool is_padding;
    uint8_t operations;   /* enum operation; arithmetic only on floating point, and no stack slots */
    uint8_t vector_bytes; /* of packed arithmetic; else 0 */
};

/* One way out of an indirect jump. */
struct table_jump {
    uint64_t from, to;
};

struct flow {
    GArray *steps; /* struct step, sorted; cold parts included */
    GArray *table_jumps;
};

/* Fills the two empty arrays. They stay empty where there is no decoder or no code. */
void flow_decode(struct binary *binary, const struct symbol *function, struct flow *flow);

/* The function that a program's start-up code passes to libc as main; 0 if none is seen. */
uint64_t flow_find_main(Elf *elf);
