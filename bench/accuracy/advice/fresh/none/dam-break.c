/* A shallow-water finite-volume solver whose several passes all work on 16 KB. */
#include "case.h"

enum {
    CELLS = 500
};
double depth[CELLS], discharge[CELLS], mass_flux[CELLS], momentum_flux[CELLS];

static inline double thrust(int i)
{
    return discharge[i] * discharge[i] / depth[i] + 4.9 * depth[i] * depth[i];
}

void flawed(void)
{
    for (int i = 0; i < CELLS; i++) {
        depth[i] = i < CELLS / 2 ? 2 : 1;
        discharge[i] = 0.1;
    }
    for (int step = 0; step < 5000; step++) {
        for (int i = 0; i < CELLS - 1; i++) {
            mass_flux[i] = 0.5 * (discharge[i] + discharge[i + 1]) - 3 * (depth[i + 1] - depth[i]);
            momentum_flux[i] = 0.5 * (thrust(i) + thrust(i + 1)) - 3 * (discharge[i + 1] - discharge[i]);
        }
        for (int i = 1; i < CELLS - 1; i++) {
            depth[i] -= 0.05 * (mass_flux[i] - mass_flux[i - 1]);
            discharge[i] -= 0.05 * (momentum_flux[i] - momentum_flux[i - 1]);
        }
    }
    keep(depth[CELLS / 2]);
}
