/* The instructions of one block, and what follows from them, before any code is written. */
#pragma once

#include "libcollect/arch/x86_64/translator/zone.h"
#include "libcollect/state/modules.h"

struct block_plan {
    const struct module *module;
    struct x86_instruction instructions[BLOCK_MAX_INSTRUCTIONS];
    unsigned count;   /* 0 if the first must run natively */
    unsigned entries; /* that a traced pass writes at most */
    bool has_accesses;
    bool is_counted; /* the inside of spot, MPI and the OpenMP runtime is not */
};

/* The module of code that may be translated, or NULL. */
const struct module *block_plan_module(uintptr_t pc);

void block_plan_read(struct block_plan *plan, const struct module *module, uintptr_t pc,
                     unsigned most_instructions, bool traces);

/* The first instruction before which a counter may change the flags, or `count`. */
unsigned block_plan_counter_position(const struct block_plan *plan);

enum dead_flags {
    DEAD_NONE,
    DEAD_BUT_CARRY,
    DEAD_ALL
};

/* The flags that the block overwrites before it reads any. */
enum dead_flags block_plan_dead_flags(const struct block_plan *plan);

/* Notes in the block what each pass adds to the tables. Returns whether it may leave its module by a call. */
bool block_plan_describe(const struct block_plan *plan, struct blocks *blocks, struct code_block *block);
