/* Adds twelve arrays that all start on a page.
 * target: --cache 32K --ways 8 */
#include "case.h"

#define N 65536
#define ARRAYS 12

float tight[ARRAYS][N] LINE_ALIGNED, padded[ARRAYS][N + 16] LINE_ALIGNED, sums[N];

static inline __attribute__((always_inline)) void add(long width, float (*arrays)[width])
{
    float sum = 0;
    for (int i = 0; i < N; i++) {
        for (int k = 0; k < ARRAYS; k++)
            sum = sum / 2 + arrays[k][i];
        sums[i] = sum;
    }
}

void flawed(void)
{
    add(N, tight);
}

void fixed(void)
{
    add(N + 16, padded);
}
