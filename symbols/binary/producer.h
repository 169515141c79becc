/* What debug data says of the compiler that made a function. */
#pragma once

#include "symbols/binary/debug_info.h"

#include <stdbool.h>

/* As in the table `builds`. */
struct producer {
    char *compiler, *flags;
    bool has_flags;
    bool is_optimized, is_unoptimized;
};

/* From the value of DW_AT_producer alone. */
struct producer producer_parse(const char *text);

/* `function` is a scope that is not inlined. The texts are NULL if its unit names no producer. */
struct producer producer_of_function(const struct debug_scope *function);

void producer_clear(struct producer *producer);
