/* Multiplies a long stream of rows by one vector of weights that takes most of the cache. */
#include "case.h"

#define ROWS 200
#define N 5600

long rows[ROWS + 1][N] LINE_ALIGNED, weights[N] LINE_ALIGNED;

static inline __attribute__((always_inline)) void score(int hints)
{
    for (int r = 0; r < ROWS; r++) {
        long sum = 0;
        for (int line = 0; line < N; line += 8) {
            if (hints)
                __builtin_prefetch(&rows[0][0] + r * N + line + 128, 0, 0);
            for (int i = line; i < line + 8; i++)
                sum += rows[r][i] & weights[i];
        }
        keep((double)sum);
    }
}

void flawed(void)
{
    score(0);
}

void fixed(void)
{
    score(1);
}
