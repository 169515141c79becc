/* Each thread adds to the forces of its own bodies, beside positions that all threads read.
 * target: --cache 1M */
#include "case.h"

#define N 96

struct body {
    double x, y, z, mass, force, spare[3];
} together[N] LINE_ALIGNED, positions[N] LINE_ALIGNED, forces[N] LINE_ALIGNED;

static inline __attribute__((always_inline)) void attract(const struct body *from, volatile struct body *to)
{
#pragma omp parallel num_threads(2)
    for (int step = 0; step < 150; step++) {
#pragma omp for
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++)
                to[i].force += from[j].mass * (from[j].x + from[j].y + from[j].z);
    }
}

void flawed(void)
{
    attract(together, together);
}

void fixed(void)
{
    attract(positions, forces);
}
