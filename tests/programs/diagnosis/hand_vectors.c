/* The same arithmetic in intrinsics of 16 bytes, and left to the compiler. */
#include "kernel.h"

#include <emmintrin.h>

#define CELLS 1024

float from[CELLS], to[CELLS];

KERNEL by_compiler(float scale)
{
    for (int i = 0; i < CELLS; i++)
        to[i] = ((from[i] * scale + scale) * from[i] + scale) * from[i];
}

KERNEL by_hand(float scale)
{
    __m128 all = _mm_set1_ps(scale);
    for (int i = 0; i < CELLS; i += 4) {
        __m128 x = _mm_loadu_ps(from + i);
        __m128 sum = _mm_add_ps(_mm_mul_ps(_mm_add_ps(_mm_mul_ps(x, all), all), x), all);
        _mm_storeu_ps(to + i, _mm_mul_ps(sum, x));
    }
}

void flawed(void)
{
    by_compiler(0.5F);
}

void fixed(void)
{
    by_hand(0.5F);
}
