/* Echoes that die away. Once they fall below 1e-38 they are subnormal numbers, on which many processors
 * multiply dozens of times more slowly; rounding keeps them from ever reaching zero. Cutting off what is that
 * small avoids them. */
#include "../example.h"

#define INAUDIBLE 1e-30F

KERNEL void fade(long count, float *echo)
{
    for (long i = 0; i < count; i++)
        echo[i] *= 0.9F;
}

KERNEL void fade_to_zero(long count, float *echo)
{
    for (long i = 0; i < count; i++)
        echo[i] = echo[i] > INAUDIBLE ? echo[i] * 0.9F : 0;
}

int main(int argc, char **argv)
{
    static const char *const versions[] = {"subnormal", "cut", NULL};
    int cuts = choose_version(argc, argv, versions, "[STEPS [ECHOES]]");
    long steps = size_argument(argc, argv, 2, 30000), count = size_argument(argc, argv, 3, 4000);
    float *echo = NEW_ARRAY(float, count);
    for (long i = 0; i < count; i++)
        echo[i] = (float)(1 + next_random(1000));
    for (long step = 0; step < steps; step++)
        (cuts ? fade_to_zero : fade)(count, echo);
    printf("first echo %.6f\n", echo[0]);
    free(echo);
    return 0;
}
