/* The numbers in the table `operations`. */
#pragma once

/* A longer loop is left out: it has no chain that matters, and would swell the profile. */
#define MAX_LOOP_OPERATIONS 4096

enum operation_kind {
    OPERATION_MOVE,    /* a plain copy, load or store, or the setting of a constant */
    OPERATION_INTEGER, /* any that takes a cycle, on vectors too */
    OPERATION_INTEGER_MULTIPLY,
    OPERATION_INTEGER_DIVIDE,
    OPERATION_ADD, /* or subtract; this and the next five are on floating point */
    OPERATION_MULTIPLY,
    OPERATION_FMA,
    OPERATION_DIVIDE,
    OPERATION_ROOT,
    OPERATION_EXTREME, /* minimum or maximum */
    OPERATION_CONVERT, /* or round, or compare floating point, or move between kinds of register */
    OPERATION_SHUFFLE,
    OPERATION_BRANCH, /* conditional */
    OPERATION_JUMP,   /* or return */
    OPERATION_CALL,
    OPERATION_KINDS
};

enum operation_trait {
    OPERATION_LOADS = 1 << 0,
    OPERATION_STORES = 1 << 1,
    OPERATION_LOCAL = 1 << 2,  /* its memory is a slot of the stack, or a constant */
    OPERATION_LEAVES = 1 << 3, /* a branch out of its machine loop */
    OPERATION_ATOMIC = 1 << 4,
    OPERATION_SUBTRACTS = 1 << 5 /* what it loads, from something else */
};
