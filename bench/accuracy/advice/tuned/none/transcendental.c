/* Streams through a large array, and calls the maths library for each element. */
#include "case.h"

#include <math.h>

#define N 100000

double angles[N];

void flawed(void)
{
    for (int i = 0; i < N; i++)
        angles[i] = sin(angles[i] + i) + exp(-angles[i]);
}
