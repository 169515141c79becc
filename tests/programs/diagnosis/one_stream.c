/* One stream of random numbers fills all rows, so rows may neither advance side by side nor be interchanged.
 * gcc keeps the seed in a register along a row, and in memory between the rows. */
#include "kernel.h"

#define ROWS 64
#define COLUMNS 500

double noise[ROWS * COLUMNS];
unsigned state = 1;

KERNEL fill(double *values, long rows, long columns, unsigned *seed)
{
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            *seed = *seed * 16807U % 2147483647U;
            values[row * COLUMNS + column] = *seed;
        }
}

void flawed(void)
{
    fill(noise, ROWS, COLUMNS - 1, &state);
}

void fixed(void)
{
    flawed();
}
