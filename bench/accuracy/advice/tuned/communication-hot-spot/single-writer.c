/* One thread refills a table in every step, and then both read all of it.
 * target: --cache 1M */
#include "case.h"

#define N 20000

long table[N];

void flawed(void)
{
#pragma omp parallel num_threads(2)
    for (int step = 0; step < 80; step++) {
        long sum = 0;
#pragma omp master
        for (int i = 0; i < N; i++)
            table[i] = step + i;
#pragma omp barrier
        for (int i = 0; i < N; i++)
            sum += table[i];
        keep((double)sum);
#pragma omp barrier
    }
}
