/* Each cell's amounts are an allocation of their own, and the species are the outer loop. */
#include "case.h"

#include <stdlib.h>

#define CELLS 1000000
#define SPECIES 22

float *amounts[CELLS], inflow[SPECIES];

void prepare(void)
{
    for (int cell = 0; cell < CELLS; cell++)
        amounts[cell] = calloc(SPECIES, sizeof(float));
}

void flawed(void)
{
    for (int species = 0; species < SPECIES; species++)
        for (int cell = 0; cell < CELLS; cell++)
            amounts[cell][species] += inflow[species];
}

void fixed(void)
{
    for (int cell = 0; cell < CELLS; cell++)
        for (int species = 0; species < SPECIES; species++)
            amounts[cell][species] += inflow[species];
}
