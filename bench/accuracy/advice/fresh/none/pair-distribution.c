/* Two threads read the same few atoms and bin pair distances in private histograms, merged once. */
#include "case.h"

#include <math.h>

enum {
    ATOMS = 2400,
    BINS = 180
};
float x[ATOMS], y[ATOMS], z[ATOMS];
long pairs[BINS];

void prepare(void)
{
    for (int i = 0; i < ATOMS; i++) {
        x[i] = i * 37 % 101;
        y[i] = i * 53 % 97;
        z[i] = i * 71 % 89;
    }
}

void flawed(void)
{
#pragma omp parallel for num_threads(2) schedule(static, 8) reduction(+ : pairs)
    for (int i = 0; i < ATOMS; i++)
        for (int j = 0; j < i; j++) {
            float dx = x[i] - x[j], dy = y[i] - y[j], dz = z[i] - z[j];
            pairs[(int)sqrtf(dx * dx + dy * dy + dz * dz)]++;
        }
    keep(pairs[10]);
}
