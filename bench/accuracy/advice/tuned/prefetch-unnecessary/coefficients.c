/* A filter prefetches its few coefficients for every sample. */
#include "case.h"

#define N 4000

float samples[N + 2], filtered[N], coefficients[3];

static inline __attribute__((always_inline)) void filter(int prefetches)
{
    for (int pass = 0; pass < 100; pass++) {
        for (int i = 0; i < N; i++) {
            if (prefetches)
                __builtin_prefetch(&coefficients[i % 3]);
            filtered[i] = samples[i] * coefficients[0] + samples[i + 1] * coefficients[1];
        }
        keep(0);
    }
}

void flawed(void)
{
    filter(1);
}

void fixed(void)
{
    filter(0);
}
