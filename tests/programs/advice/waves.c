/* Calls exp with a plain variable that every trip changes. */
#include <math.h>
#include <stdio.h>

#define POINTS 2000
#define STEPS 40000

static double height[POINTS];

int main(void)
{
    for (int step = 0; step < STEPS; step++)
        for (int i = 0; i < POINTS; i++) {
            double depth = 0.001 * i;
            height[i] += exp(-depth);
        }
    printf("%g\n", height[1]);
    return 0;
}
