/* Copies a whole state in every step. */
#include "case.h"

#include <string.h>

char state[6000000], saved[6000000];

void flawed(void)
{
    for (int step = 0; step < 3; step++) {
        memcpy(saved, state, sizeof state);
        keep(0);
    }
}
