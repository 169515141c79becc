/* Multiplies a vector by the transpose of a matrix, one inner product at a time. */
#include "case.h"

#include <stdlib.h>

long rows = 2048, columns = 512;
double *matrix, *x, *y;

void prepare(void)
{
    matrix = calloc(rows * columns, sizeof *matrix);
    x = calloc(rows, sizeof *x);
    y = calloc(columns, sizeof *y);
}

void flawed(void)
{
    for (long j = 0; j < columns; j++)
        for (long i = 0; i < rows; i++)
            y[j] += matrix[i * columns + j] * x[i];
}

void fixed(void)
{
    for (long i = 0; i < rows; i++)
        for (long j = 0; j < columns; j++)
            y[j] += matrix[i * columns + j] * x[i];
}
