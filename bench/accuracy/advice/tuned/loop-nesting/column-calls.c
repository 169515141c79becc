/* The outer loop is in the caller: each call scales one column. */
#include "case.h"

#include <stdlib.h>

long rows = 3000, columns = 400;
float *table;

void prepare(void)
{
    table = calloc(rows * columns, sizeof *table);
}

__attribute__((noinline)) void scale(float *first, long count, long step)
{
    for (long i = 0; i < count; i++)
        first[i * step] *= 1.5F;
}

void flawed(void)
{
    for (long j = 0; j < columns; j++)
        scale(table + j, rows, columns);
}

void fixed(void)
{
    for (long i = 0; i < rows; i++)
        scale(table + i * columns, columns, 1);
}
