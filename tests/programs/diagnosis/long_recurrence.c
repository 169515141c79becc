/* One long filter, so there is no other row to run beside it. The last output enters the sum first, and so
 * three additions and a multiplication wait for it. */
#include "kernel.h"

#define SAMPLES 3000

double first[SAMPLES], second[SAMPLES], third[SAMPLES], level[SAMPLES];

KERNEL smooth(double weight)
{
    for (int i = 1; i < SAMPLES; i++)
        level[i] = weight * (level[i - 1] + first[i] + second[i] + third[i] + 1);
}

KERNEL smooth_regrouped(double weight)
{
    for (int i = 1; i < SAMPLES; i++)
        level[i] = weight * (first[i] + second[i] + third[i] + 1) + weight * level[i - 1];
}

void flawed(void)
{
    smooth(0.2);
}

void fixed(void)
{
    smooth_regrouped(0.2);
}
