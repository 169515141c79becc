/* Dynamic time warping of two series, keeping only two rows of the table. */
#include "case.h"

#include <math.h>

enum {
    N = 2000
};
float first[N], second[N], rows[2][N + 1];

void prepare(void)
{
    for (int i = 0; i < N; i++) {
        first[i] = sinf(0.02f * i);
        second[i] = sinf(0.021f * i + 0.3f);
    }
}

static inline float smaller(float a, float b)
{
    return a < b ? a : b;
}

void flawed(void)
{
    for (int j = 0; j <= N; j++)
        rows[0][j] = j ? 1e30f : 0;
    for (int i = 0; i < N; i++) {
        const float *above = rows[i % 2];
        float *row = rows[1 - i % 2];
        row[0] = 1e30f;
        for (int j = 0; j < N; j++)
            row[j + 1] = fabsf(first[i] - second[j]) + smaller(row[j], smaller(above[j], above[j + 1]));
    }
    keep(rows[N % 2][N]);
}
