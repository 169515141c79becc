/* What an instruction does to the registers that can hold an address, and which address it accesses. One of
 * the folders beside this file implements it. */
#pragma once

#include <gelf.h>
#include <stdbool.h>

/* Registers are numbered from 0 to below this. */
#define TRACED_REGISTERS 48
#define NO_REGISTER (-1)
/* Stands for the lanes of a vector of indices. */
#define ANY_NUMBER (-2)
#define POINTER_BYTES 8

struct register_sum {
    int registers[2];
    int64_t factors[2], constant;
};

enum effect_kind {
    EFFECT_NONE,
    EFFECT_SET,     /* target = value */
    EFFECT_PRODUCT, /* target = the product of the registers of value; a missing one is any number */
    EFFECT_CHOICE,  /* target = itself, or value */
    EFFECT_LOAD,    /* target = value + load_factor x the pointer at `address` */
    EFFECT_STORE,   /* the pointer at `address` = value + load_factor x itself */
    EFFECT_CALL,    /* target = its result */
    EFFECT_RETURN   /* the function's result is value */
};

struct register_effect {
    enum effect_kind kind;
    int target;
    struct register_sum value, address;
    int load_factor;
    int stack_change_bytes;
    /* Bit sets of the other registers that change: to what may be an address, to an integer that is none, and
     * to data. */
    uint64_t new_pointers, new_numbers, new_data;
    unsigned access_bytes; /* 0 if `address` means nothing */
    bool writes;
    bool only_moves; /* it copies between memory and a register, and computes nothing */
};

struct register_roles {
    int stack_pointer;
    int frame_bytes_at_entry; /* from the stack pointer to DWARF's canonical frame address */
};

extern const struct register_roles register_roles;

/* NO_REGISTER for one that is not traced. */
int effect_register_of_dwarf(uint64_t number);

/* What cannot be decoded changes every register. */
struct register_effect effect_decode(Elf *elf, uint64_t address);
