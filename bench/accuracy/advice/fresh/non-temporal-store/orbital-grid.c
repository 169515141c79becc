/* Tabulates separable Gaussian orbitals on a grid, overwriting whole lines that are not read soon.
 * The fix uses streaming stores. */
#include "case.h"

#include <math.h>
#include <xmmintrin.h>

enum {
    N = 128,
    ORBITALS = 12
};
float grid[N][N][N] LINE_ALIGNED, profiles[ORBITALS][N] LINE_ALIGNED;

void prepare(void)
{
    for (int o = 0; o < ORBITALS; o++)
        for (int i = 0; i < N; i++)
            profiles[o][i] = expf(-0.0002f * (o + 1) * (i - 0.5f * N) * (i - 0.5f * N));
}

void flawed(void)
{
    for (int o = 0; o < ORBITALS; o++) {
        for (int z = 0; z < N; z++)
            for (int y = 0; y < N; y++) {
                float scale = profiles[o][z] * profiles[o][y];
                for (int x = 0; x < N; x++)
                    grid[z][y][x] = scale * profiles[o][x];
            }
        keep(o);
    }
}

void fixed(void)
{
    for (int o = 0; o < ORBITALS; o++) {
        for (int z = 0; z < N; z++)
            for (int y = 0; y < N; y++) {
                __m128 scale = _mm_set1_ps(profiles[o][z] * profiles[o][y]);
                for (int x = 0; x < N; x += 4)
                    _mm_stream_ps(&grid[z][y][x], _mm_mul_ps(scale, _mm_load_ps(&profiles[o][x])));
            }
        _mm_sfence();
        keep(o);
    }
}
