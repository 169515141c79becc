/* The instructions of one function and where each may lead. One of the folders beside this file implements
 * it. */
#pragma once

#include "common/arrays.h"
#include "symbols/binary/binary.h"
#include "symbols/binary/span.h"

/* What an instruction computes, whatever its width. */
enum step_operation {
    STEP_ADD = 1 << 0, /* or minimum, or maximum */
    STEP_MULTIPLY = 1 << 1,
    STEP_DIVIDE = 1 << 2,
    STEP_ROOT = 1 << 3,
    STEP_STORE = 1 << 4,
    STEP_CALL = 1 << 5,
    STEP_LOAD = 1 << 6
};

struct flow_step {
    struct span span;
    uint64_t target; /* of a direct jump; else 0 */
    bool falls_through;
    bool is_padding;
    uint8_t operations;   /* enum step_operation; arithmetic only on floating point, and no stack slots */
    uint8_t vector_bytes; /* of packed arithmetic; else 0 */
};

/* One way out of an indirect jump. */
struct table_jump {
    uint64_t from, to;
};

struct function_flow {
    GArray *steps; /* struct flow_step, sorted; cold parts included */
    GArray *table_jumps;
};

/* Fills the two empty arrays. They stay empty where there is no decoder or no code. */
void flow_decode(struct binary *binary, const struct symbol *function, struct function_flow *flow);

/* The function that a program's start-up code passes to libc as main; 0 if none is seen. */
uint64_t flow_find_main(Elf *elf);
