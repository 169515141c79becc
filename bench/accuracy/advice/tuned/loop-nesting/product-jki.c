/* A product of matrices whose inner loop crosses the rows of two of them.
 * target: --cache 16K */
#include "case.h"

#include <stdlib.h>

int n = 200;
double *a, *b, *c;

void prepare(void)
{
    a = calloc((size_t)n * n, sizeof *a);
    b = calloc((size_t)n * n, sizeof *b);
    c = calloc((size_t)n * n, sizeof *c);
}

void flawed(void)
{
    for (int j = 0; j < n; j++)
        for (int k = 0; k < n / 4; k++)
            for (int i = 0; i < n; i++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void fixed(void)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n / 4; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}
