/* The source loops of one function. The result does not depend on what ran. */
#pragma once

#include "symbols/binary/binary.h"

struct loop {
    uint64_t head;
    struct loop *parent;
    struct source_place place; /* of its for, while or do; all 0 without debug data */
    unsigned last_line;
    unsigned copies, inner_loops;
};

struct loops;

struct loops *loops_find(struct binary *binary, const struct symbol *function);
void loops_destroy(struct loops *loops);

/* The innermost loop that an instruction belongs to, or NULL. `*repeater` is the innermost whose trips repeat
 * it, which is further out for the trips that the compiler has peeled off and unrolled. */
const struct loop *loops_at(const struct loops *loops, uint64_t address, const struct loop **repeater);
