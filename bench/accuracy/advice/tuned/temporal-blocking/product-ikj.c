/* A product of matrices in the best order of its loops, but without blocks. */
#include "case.h"

#include <stdlib.h>

#define BLOCK 50

int m = 40, n = 250;
double *a, *b, *c;

void prepare(void)
{
    a = calloc((size_t)m * n, sizeof *a);
    b = calloc((size_t)n * n, sizeof *b);
    c = calloc((size_t)m * n, sizeof *c);
}

static inline __attribute__((always_inline)) void multiply(int first_k, int first_j, int side)
{
    for (int i = 0; i < m; i++)
        for (int k = first_k; k < first_k + side; k++)
            for (int j = first_j; j < first_j + side; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void flawed(void)
{
    multiply(0, 0, n);
}

void fixed(void)
{
    for (int k = 0; k < n; k += BLOCK)
        for (int j = 0; j < n; j += BLOCK)
            multiply(k, j, BLOCK);
}
