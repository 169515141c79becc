/* Prefetches the entries of two small opacity tables that never leave the cache. The fix drops the
 * prefetches. */
#include "case.h"

enum {
    KNOTS = 512,
    ZONES = 3000,
    AHEAD = 16
};
float absorption[KNOTS + 1], scattering[KNOTS + 1], fraction[ZONES];
int knot[ZONES + AHEAD];

void prepare(void)
{
    shuffle(knot, ZONES);
    for (int z = 0; z < ZONES; z++) {
        knot[z] %= KNOTS;
        fraction[z] = 0.1f * (z % 10);
    }
    for (int k = 0; k <= KNOTS; k++) {
        absorption[k] = 1.0f / (1 + k);
        scattering[k] = 0.2f + 0.001f * k;
    }
}

static inline __attribute__((always_inline)) void trace(int prefetch)
{
    for (int ray = 0; ray < 800; ray++) {
        float depth = 0;
        for (int z = 0; z < ZONES; z++) {
            if (prefetch) {
                __builtin_prefetch(&absorption[knot[z + AHEAD]]);
                __builtin_prefetch(&scattering[knot[z + AHEAD]]);
            }
            int k = knot[z];
            depth += absorption[k] + fraction[z] * (absorption[k + 1] - absorption[k]) + scattering[k];
        }
        keep(depth);
    }
}

void flawed(void)
{
    trace(1);
}

void fixed(void)
{
    trace(0);
}
