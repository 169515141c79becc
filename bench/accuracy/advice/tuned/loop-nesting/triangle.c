/* Sums the lower triangle of a matrix by columns, so that the inner loop's length changes. */
#include "case.h"

#define N 2200

double lower[N][N];

void flawed(void)
{
    double sum = 0;
    for (int j = 0; j < N; j++)
        for (int i = j; i < N; i++)
            sum += lower[i][j];
    keep(sum);
}

void fixed(void)
{
    double sum = 0;
    for (int i = 0; i < N; i++)
        for (int j = 0; j <= i; j++)
            sum += lower[i][j];
    keep(sum);
}
