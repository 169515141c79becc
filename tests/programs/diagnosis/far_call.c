/* A loop that calls a tiny function of far_callee.c. */
#include "case.h"

#define CELLS 2000

double limited(double slope, double other);

double slope[CELLS + 1], flux[CELLS];

void flawed(void)
{
    for (int cell = 0; cell < CELLS; cell++)
        flux[cell] = limited(slope[cell], slope[cell + 1]);
}

void fixed(void)
{
    flawed();
}
