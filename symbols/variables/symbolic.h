/* What a register holds, as far as the code tells: a sum of unknowns, a constant, and any multiple of a step.
 * Equal values are one pointer, and live as long as their pool. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define MAX_TERMS 6

enum unknown_kind {
    UNKNOWN_NUMBER,  /* no address */
    UNKNOWN_POINTER, /* may be one */
    UNKNOWN_RESULT,  /* of a call */
    UNKNOWN_LOADED,
    UNKNOWN_FRAME /* a stack pointer */
};

struct unknown {
    enum unknown_kind kind;
    unsigned number;
    const struct symbolic *loaded_from;
    const struct symbolic *alone; /* the value that is just this */
};

struct symbolic {
    int64_t constant; /* with a step: as on a loop's first trip */
    uint64_t step;
    size_t count;
    struct term {
        const struct unknown *unknown;
        int64_t factor;
    } terms[MAX_TERMS];
};

struct symbolic_pool;

struct symbolic_pool *symbolic_pool_create(void);
void symbolic_pool_destroy(struct symbolic_pool *pool);

/* `constant` plus any multiple of `step`. */
const struct symbolic *symbolic_number(struct symbolic_pool *pool, int64_t constant, uint64_t step);

/* The same `origin` always gives the same unknown. */
const struct symbolic *symbolic_unknown(struct symbolic_pool *pool, enum unknown_kind kind, uint64_t origin);

/* The pointer at `address`. Loads from one exact address are taken to be equal; others are told by `origin`.
 */
const struct symbolic *symbolic_load(struct symbolic_pool *pool, const struct symbolic *address,
                                     uint64_t origin);

/* a + factor x b */
const struct symbolic *symbolic_add(struct symbolic_pool *pool, const struct symbolic *a, int64_t factor,
                                    const struct symbolic *b);
const struct symbolic *symbolic_offset(struct symbolic_pool *pool, const struct symbolic *value,
                                       int64_t bytes);

/* What covers both. A choice between two pointers becomes the unknown of `origin`. NULL stands for no value.
 */
const struct symbolic *symbolic_join(struct symbolic_pool *pool, const struct symbolic *a,
                                     const struct symbolic *b, uint64_t origin);

/* What divides all of the value but its constant; 0 if there is nothing else. */
uint64_t symbolic_period(const struct symbolic *value);
uint64_t greatest_common_divisor(uint64_t a, uint64_t b);

/* Whether an address could be counted from this term. */
static inline bool term_may_be_base(const struct term *term)
{
    return term->factor == 1 && term->unknown->kind != UNKNOWN_NUMBER;
}

int64_t symbolic_factor(const struct symbolic *value, const struct unknown *unknown);
bool symbolic_has_base(const struct symbolic *value);
bool symbolic_is_in_frame(const struct symbolic *value);

/* Whether it is one fixed place in the frame. */
static inline bool symbolic_is_frame_slot(const struct symbolic *address)
{
    return address->count == 1 && !address->step && symbolic_is_in_frame(address);
}
