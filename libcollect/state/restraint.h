/* What spot leaves undone in a process where doing it could harm the program. A restraint is never lifted,
 * and the report gives its reason. Safe in signal handlers; preserves errno. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>

enum restraint {
    NO_TRANSLATION = 1,
    NO_SIGNALS = 2 | NO_TRANSLATION, /* no timers, and the kernel calls the program's handlers itself */
    NO_CHECKPOINTS = 4               /* the keeper starts only when the process ends */
};

extern _Atomic unsigned restraints;

static inline bool restraint_holds(enum restraint restraint)
{
    return (atomic_load_explicit(&restraints, memory_order_relaxed) & restraint) == restraint;
}

/* `reason` is a constant sentence for the report. The calling thread runs natively from here on, and the
 * others from their next indirect branch or tick. */
void restraint_impose(enum restraint restraint, const char *reason);

/* The same without leaving translated code: for signal handlers and the translator itself. */
void restraint_note(enum restraint restraint, const char *reason);
