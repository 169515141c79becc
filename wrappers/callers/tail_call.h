/* A function that ends by calling MPI or OpenMP is often compiled to jump there, so the return address names
 * its caller's line instead of its own. */
#pragma once

#include <stdint.h>

/* As a callee: any function of libspot or of an OpenMP runtime. */
#define ANY_INTERCEPTED 0

/* `site` is the last byte of a call that has led to `callee`. If it calls a function that has exactly one
 * jump there, returns the last byte of that jump, and otherwise `site`. Takes microseconds. */
uintptr_t tail_call_site(uintptr_t site, uintptr_t callee);
