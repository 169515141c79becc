/* Four loops in a row that could be one. With AHEAD, the last needs what the first computes for later cells.
 */
#include "case.h"

#define CELLS 6000000
#ifndef AHEAD
#define AHEAD 0
#endif

double water[CELLS], rate[CELLS + AHEAD], loss[CELLS], gas[CELLS];

void flawed(void)
{
    for (int i = 0; i < CELLS; i++)
        rate[i] = 0.5 - 0.1 * water[i];
    for (int i = 0; i < CELLS; i++)
        loss[i] = rate[i] * water[i];
    for (int i = 0; i < CELLS; i++)
        gas[i] = 0.2 * loss[i] * water[i];
    for (int i = 0; i < CELLS; i++)
        water[i] += rate[i + AHEAD] - loss[i] - gas[i];
}

void fixed(void)
{
    for (int i = 0; i < CELLS; i++) {
        rate[i] = 0.5 - 0.1 * water[i];
        loss[i] = rate[i] * water[i];
        gas[i] = 0.2 * loss[i] * water[i];
        water[i] += rate[i] - loss[i] - gas[i];
    }
}
