/* Applies the same update to a long array many times. */
#include "case.h"

#define N 131072
#define PASSES 20
#define BLOCK 2048

double levels[N];

static inline __attribute__((always_inline)) void relax(int first, int end)
{
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = first; i < end; i++)
            levels[i] = levels[i] * 0.99 + 1;
        keep(0);
    }
}

void flawed(void)
{
    relax(0, N);
}

void fixed(void)
{
    for (int first = 0; first < N; first += BLOCK)
        relax(first, first + BLOCK);
}
