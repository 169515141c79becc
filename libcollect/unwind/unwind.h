/* Walks a stack by the modules' .eh_frame data. It takes no lock and no memory, and bad data or a foreign
 * stack ends the walk without a fault. One unwinder serves one thread, and one walk at a time. Preserves
 * errno. */
#pragma once

#include "libcollect/unwind/cfi.h"
#include "libcollect/unwind/stack.h"

#define UNWIND_CACHE_BITS 10
#define RULE_MAX_SAVED 12

enum rule_form {
    FORM_MISSING, /* the address has no unwind data */
    FORM_ROOT,    /* the function has no caller */
    FORM_SIMPLE,  /* a register plus an offset, and registers saved near it */
    FORM_GENERAL  /* decoded anew each time */
};

/* How to leave the function at one address. Fills a cache line. */
struct frame_rule {
    uintptr_t address;
    const struct module *module;
    int32_t cfa_offset;
    uint8_t form, cfa_register, return_column, saved_count;
    int16_t saved_offsets[RULE_MAX_SAVED];
    uint8_t saved_columns[RULE_MAX_SAVED];
};

struct stack_frame {
    uintptr_t address;           /* the interrupted instruction, or the last byte of a call */
    const struct module *module; /* NULL outside every module */
    uintptr_t registers[CFI_COLUMNS];
};

struct unwinder {
    struct frame_rule cache[1 << UNWIND_CACHE_BITS];
    unsigned generation; /* modules_generation, when the cache was last emptied */
    struct stack_frame frame;
    const struct frame_rule *rule; /* the frame's */
    struct stack_reader stack;
    struct cfi_machine machine;
};

enum unwind_step {
    UNWIND_CALLER, /* unwinder->frame is now the caller's */
    UNWIND_ROOT,
    UNWIND_LOST
};

/* For a zeroed or used unwinder, and a thread whose stack may span these addresses. */
void unwind_set_stack(struct unwinder *unwinder, uintptr_t low, uintptr_t high);

/* Makes unwinder->frame the innermost one. */
void unwind_begin(struct unwinder *unwinder, const struct registers *registers);

enum unwind_step unwind_step(struct unwinder *unwinder);

/* Goes on from a frame that was found in another way. Its module need not be set. */
void unwind_assume(struct unwinder *unwinder, const struct stack_frame *frame);
