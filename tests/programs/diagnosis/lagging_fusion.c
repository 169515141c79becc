/* The second sweep needs the stress two rows further on, so fused with the first it must trail by two rows.
 */
#include "kernel.h"

#define ROWS 3000
#define COLUMNS 2200

double shifts[ROWS][COLUMNS], stresses[ROWS][COLUMNS];

void prepare(void)
{
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            shifts[y][x] = stresses[y][x] = y % 7;
}

KERNEL in_two_sweeps(double (*shift)[COLUMNS], double (*stress)[COLUMNS])
{
    for (int y = 0; y < ROWS; y++)
        for (int x = 0; x < COLUMNS; x++)
            stress[y][x] = 1 - 0.25 * shift[y][x];
    for (int y = 0; y < ROWS - 2; y++)
        for (int x = 0; x < COLUMNS; x++)
            shift[y][x] += stress[y][x] + stress[y + 2][x];
}

KERNEL in_one_sweep(double (*shift)[COLUMNS], double (*stress)[COLUMNS])
{
    for (int y = 0; y < ROWS; y++) {
        for (int x = 0; x < COLUMNS; x++)
            stress[y][x] = 1 - 0.25 * shift[y][x];
        for (int x = 0; y >= 2 && x < COLUMNS; x++)
            shift[y - 2][x] += stress[y - 2][x] + stress[y][x];
    }
}

void flawed(void)
{
    in_two_sweeps(shifts, stresses);
}

void fixed(void)
{
    in_one_sweep(shifts, stresses);
}
