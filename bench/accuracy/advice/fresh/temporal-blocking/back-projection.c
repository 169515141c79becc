/* Tomographic back-projection sweeps the whole slice once for each angle.
 * The fix applies every angle to one tile before moving on. */
#include "case.h"

#include <math.h>

enum {
    N = 720,
    ANGLES = 20,
    BINS = 1040,
    TILE = 48
};
float slice[N][N] LINE_ALIGNED, sinogram[ANGLES][BINS], cosine[ANGLES], sine[ANGLES];

void prepare(void)
{
    for (int a = 0; a < ANGLES; a++) {
        cosine[a] = cosf(3.14159f * a / ANGLES);
        sine[a] = sinf(3.14159f * a / ANGLES);
        for (int bin = 0; bin < BINS; bin++)
            sinogram[a][bin] = (a + bin) % 23;
    }
}

static inline void project(int top, int left, int size)
{
    for (int a = 0; a < ANGLES; a++)
        for (int y = top; y < top + size; y++) {
            float slope = cosine[a], offset = 0.5f * BINS + (y - 0.5f * N) * sine[a] - 0.5f * N * slope;
            for (int x = left; x < left + size; x++)
                slice[y][x] += sinogram[a][(int)(offset + x * slope)];
        }
}

void flawed(void)
{
    project(0, 0, N);
    keep(slice[1][1]);
}

void fixed(void)
{
    for (int top = 0; top < N; top += TILE)
        for (int left = 0; left < N; left += TILE)
            project(top, left, TILE);
    keep(slice[1][1]);
}
