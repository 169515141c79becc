/* Needs no library. */
#pragma once

#include <stdint.h>

/* The greatest; the other number if one is 0. */
static inline uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}
