/* Writes a large image once, after much arithmetic for each pixel. */
#include "case.h"

#define N 300

int image[N][N];

void flawed(void)
{
    for (int y = 0; y < N; y++)
        for (int x = 0; x < N; x++) {
            double z = 0;
            int steps = 0;
            for (; steps < 60 && z < 4; steps++)
                z = z * z + (x - y) / 2000.0;
            image[y][x] = steps;
        }
}
