/* A 2-D FDTD step updates the magnetic field everywhere, then refetches all three grids for the electric
 * field. The fix updates both at each point. */
#include "case.h"

enum {
    N = 600
};
float ez[N][N], hx[N][N], hy[N][N];

void prepare(void)
{
    for (int i = 1; i < N - 1; i++)
        for (int j = 1; j < N - 1; j++)
            ez[i][j] = (i * 7 + j * 3) % 11 - 5;
}

static inline void magnetic(int i, int j)
{
    hx[i][j] -= 0.5f * (ez[i][j + 1] - ez[i][j]);
    hy[i][j] += 0.5f * (ez[i + 1][j] - ez[i][j]);
}

static inline void electric(int i, int j)
{
    ez[i][j] += 0.5f * (hy[i][j] - hy[i - 1][j] - hx[i][j] + hx[i][j - 1]);
}

void flawed(void)
{
    for (int step = 0; step < 16; step++) {
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                magnetic(i, j);
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++)
                electric(i, j);
        keep(ez[N / 2][N / 2]);
    }
}

void fixed(void)
{
    for (int step = 0; step < 16; step++) {
        for (int i = 1; i < N - 1; i++)
            for (int j = 1; j < N - 1; j++) {
                magnetic(i, j);
                electric(i, j);
            }
        keep(ez[N / 2][N / 2]);
    }
}
