/* Each thread has four bins, and all of them lie in one line from malloc. */
#include "case.h"

#include <omp.h>
#include <stdlib.h>

#define N 1000000

unsigned char pixels[N];

static inline __attribute__((always_inline)) void count(long spacing)
{
    int *bins = calloc(2 * spacing, sizeof *bins);
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 8 * N; i++)
        bins[omp_get_thread_num() * spacing + ((pixels[i % N] + i) & 3)]++;
    keep(bins[0]);
    free(bins);
}

void flawed(void)
{
    count(4);
}

void fixed(void)
{
    count(64);
}
