/* Metropolis updates at random sites of a lattice of 16 KiB. */
#include "case.h"

#include <math.h>

enum {
    L = 128
};
signed char spin[L][L];
unsigned threshold[5];

void prepare(void)
{
    for (int i = 0; i < L; i++)
        for (int j = 0; j < L; j++)
            spin[i][j] = (i * j + i) % 3 ? 1 : -1;
    for (int k = 0; k < 5; k++)
        threshold[k] = 65536 * fmin(1, exp(-0.42 * 4 * (k - 2)));
}

void flawed(void)
{
    unsigned long state = 11;
    long flips = 0;
    for (int trial = 0; trial < 1500000; trial++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        unsigned i = state >> 57, j = (state >> 50) % L;
        int around =
            spin[(i + 1) % L][j] + spin[(i - 1) % L][j] + spin[i][(j + 1) % L] + spin[i][(j - 1) % L];
        if ((state >> 32) % 65536 < threshold[spin[i][j] * around / 2 + 2]) {
            spin[i][j] = -spin[i][j];
            flips++;
        }
    }
    keep(flips);
}
