/* Calls exp with the elements of an array. With an argument, a function changes that array in every step. */
#include <math.h>
#include <stdio.h>

#define POINTS 2000
#define STEPS 40000

static double level[POINTS], rate[POINTS];

__attribute__((noinline)) static void warm_up(void)
{
    for (int i = 0; i < POINTS; i++)
        rate[i] += 1e-9;
}

int main(int count, char **arguments)
{
    for (int i = 0; i < POINTS; i++)
        rate[i] = 0.001 * (i + count);
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < POINTS; i++)
            level[i] = level[i] * exp(-rate[i]) + 1;
        if (arguments[1])
            warm_up();
    }
    printf("%g\n", level[1]);
    return 0;
}
