/* Notices the first call of a function, without a signal and without a lasting change to its code.
 *
 * The function's first instruction is replaced by a jump into libspot. Whoever takes it puts the original
 * bytes back and starts the function afresh, with every register as it was. */
#pragma once

#include "libcollect/arch/detour.h"
#include "libcollect/trigger/function_search.h"

#include <stdbool.h>

/* Overloads, template instances and clones of one name. */
#define TRIPWIRE_MAX_FUNCTIONS 64
#define TRIPWIRE_MAX_WIRES 2

struct tripwire_site {
    struct detour detour; /* first, so that it leads to the site */
    struct tripwire *wire;
    int protection; /* of its page */
};

struct tripwire {
    void (*on_trip)(void); /* once for each arming, in the calling thread, before the function runs */
    bool armed;
    bool can_be_armed_late; /* while a thread is further inside one of the functions */
    size_t count;
    struct tripwire_site sites[TRIPWIRE_MAX_FUNCTIONS];
};

/* Returns NULL, or the reason why it cannot be done. */
const char *tripwire_prepare(struct tripwire *wire, const struct function *functions, size_t count);

/* Whether `pc` is in the code between a function and libspot, which is none of the program's. */
bool tripwire_holds(uintptr_t pc);

/* No other thread may be within the functions' first bytes. Allocates nothing. */
void tripwire_arm(struct tripwire *wire);
