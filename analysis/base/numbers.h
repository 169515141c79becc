/* Arithmetic on figures, of which NAN means "not known", and orders for sorting. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* NAN unless the whole is positive. */
static inline double share_of(double part, double whole)
{
    return whole > 0 ? part / whole : NAN;
}

static inline double share_or_zero(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

static inline double or_else(double value, double fallback)
{
    return isnan(value) ? fallback : value;
}

/* The operators are false for an unknown figure, and these are true. */
static inline bool below_or_unknown(double value, double limit)
{
    return value < limit || isunordered(value, limit);
}

static inline bool at_most_or_unknown(double value, double limit)
{
    return value <= limit || isunordered(value, limit);
}

static inline bool at_least_or_unknown(double value, double limit)
{
    return value >= limit || isunordered(value, limit);
}

static inline bool none_or_unknown(double amount)
{
    return at_most_or_unknown(amount, 0);
}

static inline int compare_rising(double a, double b)
{
    return (a > b) - (a < b);
}

static inline int compare_falling(double a, double b)
{
    return compare_rising(b, a);
}

/* Rising, for ids and addresses, which a double cannot hold. */
static inline int compare_integers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}
