/* A long filter over a long signal: each sample is fetched once and used many times. */
#include "case.h"

#define N 30000
#define TAPS 64

float input[N + TAPS], output[N], taps[TAPS];

void flawed(void)
{
    for (int i = 0; i < N; i++) {
        float sum = 0;
        for (int k = 0; k < TAPS; k++)
            sum += input[i + k] * taps[k];
        output[i] = sum;
    }
}
