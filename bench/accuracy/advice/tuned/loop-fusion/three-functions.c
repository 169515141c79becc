/* Three steps over one array, each in a function of its own. */
#include "case.h"

#include <stdlib.h>

long count = 400000;
double *signal;

void prepare(void)
{
    signal = calloc(count, sizeof *signal);
}

__attribute__((noinline)) void clip(double *values, long n)
{
    for (long i = 0; i < n; i++)
        values[i] = values[i] > 9 ? 9 : values[i];
}

__attribute__((noinline)) void amplify(double *values, long n)
{
    for (long i = 0; i < n; i++)
        values[i] *= 1.5;
}

__attribute__((noinline)) void shift(double *values, long n)
{
    for (long i = 0; i < n; i++)
        values[i] += 2;
}

void flawed(void)
{
    shift(signal, count);
    amplify(signal, count);
    clip(signal, count);
}

void fixed(void)
{
    for (long i = 0; i < count; i++) {
        double value = (signal[i] + 2) * 1.5;
        signal[i] = value > 9 ? 9 : value;
    }
}
