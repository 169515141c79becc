/* A transpose of a power-of-two size that reads along rows and writes down columns. */
#include "case.h"

#include <stdlib.h>

long n = 1024;
double *from, *to;

void prepare(void)
{
    from = aligned_alloc(64, n * n * sizeof *from);
    to = aligned_alloc(64, n * n * sizeof *to);
}

void flawed(void)
{
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            to[j * n + i] = from[i * n + j];
}

void fixed(void)
{
    for (long ii = 0; ii < n; ii += 32)
        for (long jj = 0; jj < n; jj += 32)
            for (long i = ii; i < ii + 32; i++)
                for (long j = jj; j < jj + 32; j++)
                    to[j * n + i] = from[i * n + j];
}
