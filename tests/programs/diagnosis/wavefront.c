/* Each cell needs the new values to its left, and in the row above up to REACH columns ahead. So a row can
 * advance beside the one above only if it stays more than REACH columns behind. */
#include "case.h"

#define ROWS 121
#define COLUMNS 500
#define REACH 2
#define LAG (REACH + 1)
#define TOGETHER 4

double heat[ROWS][COLUMNS + REACH];

void flawed(void)
{
    for (int y = 1; y < ROWS; y++)
        for (int x = 1; x < COLUMNS; x++)
            heat[y][x] = 1 + heat[y - 1][x + REACH] / (2 + heat[y][x - 1]);
}

void fixed(void)
{
    for (int first = 1; first < ROWS; first += TOGETHER)
        for (int front = 1; front < COLUMNS + TOGETHER * LAG; front++)
            for (int k = 0; k < TOGETHER; k++) {
                int y = first + k, x = front - k * LAG;
                if (x >= 1 && x < COLUMNS)
                    heat[y][x] = 1 + heat[y - 1][x + REACH] / (2 + heat[y][x - 1]);
            }
}
