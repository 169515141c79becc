/* The instructions of one block, and what follows from them, before any code is written. */
#pragma once

#include "libcollect/arch/x86_64/translator/zone.h"
#include "libcollect/state/modules.h"

struct plan {
    const struct module *module;
    struct instruction instructions[BLOCK_MAX_INSTRUCTIONS];
    unsigned count;   /* 0 if the first must run natively */
    unsigned entries; /* that a traced pass writes at most */
    bool has_accesses;
    bool is_counted; /* the inside of spot, MPI and the OpenMP runtime is not */
};

/* The module of code that may be translated, or NULL. */
const struct module *plan_module(uintptr_t pc);

void plan_read(struct plan *plan, const struct module *module, uintptr_t pc, unsigned most_instructions,
               bool traces);

/* The first instruction before which a counter may change the flags, or `count`. */
unsigned plan_counter_position(const struct plan *plan);

enum dead_flags {
    DEAD_NONE,
    DEAD_BUT_CARRY,
    DEAD_ALL
};

/* The flags that the block overwrites before it reads any. */
enum dead_flags plan_dead_flags(const struct plan *plan);

/* Notes in the block what each pass adds to the tables. Returns whether it may leave its module by a call. */
bool plan_describe(const struct plan *plan, struct blocks *blocks, struct block *block);
