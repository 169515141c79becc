/* An inner product of two long vectors, again and again. */
#include "case.h"

#define N 500000

double x[N], y[N];

void flawed(void)
{
    for (int pass = 0; pass < 4; pass++) {
        double sum = 0;
        for (int i = 0; i < N; i++)
            sum += x[i] * y[i];
        keep(sum);
    }
}
