/* Updates a residual, and then takes its norm. */
#include "case.h"

#include <stdlib.h>

long n = 300000;
double *residual, *direction;

void prepare(void)
{
    residual = calloc(n, sizeof *residual);
    direction = calloc(n, sizeof *direction);
}

__attribute__((noinline)) void add_multiple(double factor, const double *x, double *y)
{
    for (long i = 0; i < n; i++)
        y[i] += factor * x[i];
}

__attribute__((noinline)) double squared_norm(const double *x)
{
    double sum = 0;
    for (long i = 0; i < n; i++)
        sum += x[i] * x[i];
    return sum;
}

void flawed(void)
{
    for (int step = 1; step <= 3; step++) {
        add_multiple(step, direction, residual);
        keep(squared_norm(residual));
    }
}

void fixed(void)
{
    for (int step = 1; step <= 3; step++) {
        double sum = 0;
        for (long i = 0; i < n; i++) {
            residual[i] += step * direction[i];
            sum += residual[i] * residual[i];
        }
        keep(sum);
    }
}
