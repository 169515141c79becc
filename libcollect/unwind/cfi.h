/* Runs call-frame instructions, to learn where the caller's registers are at one point of a function. */
#pragma once

#include "libcollect/arch/registers.h"
#include "libcollect/unwind/eh_frame.h"

/* The return address may have a column of its own, after the general registers. */
#define CFI_COLUMNS (REGISTER_COUNT + 1)

/* Compilers nest DW_CFA_remember_state once; hand-written code seldom more. */
#define CFI_MAX_REMEMBERED 4

enum location_kind {
    LOCATION_UNCHANGED,
    LOCATION_UNDEFINED,
    LOCATION_AT_OFFSET, /* saved at the canonical frame address (CFA) plus `number` */
    LOCATION_IS_OFFSET,
    LOCATION_IN_REGISTER, /* the register `number` */
    LOCATION_AT_EXPRESSION,
    LOCATION_IS_EXPRESSION
};

struct location {
    enum location_kind kind;
    int32_t number; /* of an expression: its length */
    const uint8_t *expression;
};

struct cfi_row {
    struct location cfa; /* LOCATION_IS_EXPRESSION, or LOCATION_IS_OFFSET from `cfa_register` */
    uint64_t cfa_register;
    struct location columns[CFI_COLUMNS];
};

/* Too large for the smallest thread stacks. */
struct cfi_machine {
    struct cfi_row row, initial, remembered[CFI_MAX_REMEMBERED];
    unsigned remembered_count;
    uintptr_t pc;
    struct location ignored; /* stands for the registers that unwinding does not need */
};

/* Leaves the rules at `pc` in machine->row. False if the instructions are bad. */
bool cfi_run(struct cfi_machine *machine, const struct frame_description *description, uintptr_t pc);
