/* Threads sum their halves of a small array, and store each sum once beside the other's. */
#include "case.h"

#include <omp.h>

double values[8000], sums[2];

void flawed(void)
{
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 400; round++) {
        double sum = 0;
#pragma omp for
        for (int i = 0; i < 8000; i++)
            sum += values[i] *= 0.5;
        sums[omp_get_thread_num()] = sum;
    }
}
