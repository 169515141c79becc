/* A walk down columns, in which a cell needs a new value from the column before. With -DSKEW=-1 that lies a
 * row up. With -DSKEW=1 it lies a row down, which a walk along rows would not have reached yet. */
#include "kernel.h"

#ifndef SKEW
#define SKEW 1
#endif
#define ROWS 1500
#define COLUMNS 1100

double costs[ROWS][COLUMNS];

KERNEL by_columns(int rows, int columns, double (*cost)[columns])
{
    for (int column = 1; column < columns; column++)
        for (int row = 1; row < rows - 1; row++)
            cost[row][column] = 1 + 0.5 * cost[row + SKEW][column - 1];
}

void flawed(void)
{
    by_columns(ROWS, COLUMNS, costs);
}
