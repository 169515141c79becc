/* The textbook product of matrices.
 * target: --cache 16K */
#include "case.h"

#define M 24
#define N 320
#define TILE 16

double a[M][N], b[N][N], c[M][N];

static inline __attribute__((always_inline)) void multiply(int first_j, int first_k, int side)
{
    for (int i = 0; i < M; i++)
        for (int j = first_j; j < first_j + side; j++) {
            double sum = 0;
            for (int k = first_k; k < first_k + side; k++)
                sum += a[i][k] * b[k][j];
            c[i][j] += sum;
        }
}

void flawed(void)
{
    multiply(0, 0, N);
}

void fixed(void)
{
    for (int j = 0; j < N; j += TILE)
        for (int k = 0; k < N; k += TILE)
            multiply(j, k, TILE);
}
