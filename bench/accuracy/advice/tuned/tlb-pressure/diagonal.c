/* Goes along the diagonal of a large matrix again and again.
 * target: --cache 2M */
#include "case.h"

#include <stdlib.h>

long n = 5000;
float *matrix, *diagonal;

void prepare(void)
{
    matrix = calloc(n * n, sizeof *matrix);
    diagonal = calloc(n, sizeof *diagonal);
}

static inline __attribute__((always_inline)) void add_up(const float *first, long step)
{
    for (int pass = 0; pass < 100; pass++) {
        float trace = 0;
        for (long i = 0; i < n; i++)
            trace += first[i * step];
        keep(trace);
    }
}

void flawed(void)
{
    add_up(matrix, n + 1);
}

void fixed(void)
{
    add_up(diagonal, 1);
}
