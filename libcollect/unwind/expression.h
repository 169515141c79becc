/* The DWARF expressions that describe linkage stubs, signal frames and realigned stacks. */
#pragma once

#include "libcollect/unwind/cfi.h"
#include "libcollect/unwind/stack.h"

/* Evaluates location->expression on a stack that starts with `cfa`. False if it is bad or reads bad memory.
 */
bool expression_evaluate(const struct location *location, const uintptr_t registers[CFI_COLUMNS],
                         struct stack_reader *memory, uintptr_t cfa, uintptr_t *result);
