/* Every trip asks whether it is the first or the last, which keeps the loop scalar. */
#include "kernel.h"

#define CELLS 2000

float now[CELLS], next[CELLS];

KERNEL spread(int cells, float *restrict to, const float *restrict from)
{
    for (int i = 0; i < cells; i++) {
        float sum = 0.5F * from[i];
        if (i > 0)
            sum += 0.25F * from[i - 1];
        if (i < cells - 1)
            sum += 0.25F * from[i + 1];
        to[i] = sum;
    }
}

KERNEL spread_peeled(int cells, float *restrict to, const float *restrict from)
{
    to[0] = 0.5F * from[0] + 0.25F * from[1];
#pragma omp simd
    for (int i = 1; i < cells - 1; i++)
        to[i] = 0.5F * from[i] + 0.25F * from[i - 1] + 0.25F * from[i + 1];
    to[cells - 1] = 0.5F * from[cells - 1] + 0.25F * from[cells - 2];
}

void flawed(void)
{
    spread(CELLS, next, now);
}

void fixed(void)
{
    spread_peeled(CELLS, next, now);
}
