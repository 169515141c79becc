/* Reads only the real parts of complex numbers. */
#include "case.h"

#define N 800000

double pairs[N][2], reals[N];

void flawed(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += pairs[i][0];
    keep(sum);
}

void fixed(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        sum += reals[i];
    keep(sum);
}
