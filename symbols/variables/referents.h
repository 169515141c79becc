/* The variables through which one function can reach an address, from DWARF and a trace of its registers. */
#pragma once

#include "symbols/variables/traced_function.h"

/* A new array of struct referent for `address`, as the instruction at `at` sees it. It moves the trace, as
 * does the next. */
GArray *referents_of_address(struct traced_function *function, uint64_t at, const struct symbolic *address);

/* The same for the variables and members that get the result of the call at `at`. */
GArray *referents_of_result(struct traced_function *function, uint64_t at);
