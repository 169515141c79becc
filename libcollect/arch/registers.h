/* A thread's general registers, in DWARF's numbering. */
#pragma once

#include "libcollect/arch/processor.h"

#include <ucontext.h>

struct registers {
    uintptr_t pc;
    uintptr_t general[REGISTER_COUNT];
};

void registers_from_context(struct registers *registers, const ucontext_t *context);

/* Where a walk of the stack starts outside a signal handler: in the function that this is inlined in. */
static inline __attribute__((always_inline)) void registers_capture(struct registers *registers)
{
    processor_capture(registers->general, &registers->pc);
}

/* One of the first three arguments of a function that is just being entered. */
static inline uintptr_t registers_argument(const struct registers *registers, int position)
{
    static const int places[] = {REGISTER_ARGUMENTS};
    return registers->general[places[position]];
}

/* Whether the signal came as a system call returned, and whether that was with EINTR. */
bool registers_show_call(const ucontext_t *context);
bool registers_show_broken_call(const ucontext_t *context);
