/* Masses on stiffening springs. Nothing is wrong with the source: springs-debug is built without
 * optimisation, springs with -O2, and springs-native with -O3 for the processor at hand. */
#include "../example.h"

#define TIME_STEP 0.01F

KERNEL void advance(long count, float *restrict place, float *restrict speed)
{
    for (long i = 0; i < count; i++) {
        speed[i] -= TIME_STEP * place[i] * (1 + 0.1F * place[i] * place[i]);
        place[i] += TIME_STEP * speed[i];
    }
}

int main(int argc, char **argv)
{
    static const char *const versions[] = {"swing", NULL};
    choose_version(argc, argv, versions, "[STEPS [MASSES]]");
    long steps = size_argument(argc, argv, 2, 2000000), count = size_argument(argc, argv, 3, 2000);
    float *place = NEW_ARRAY(float, count), *speed = NEW_ARRAY(float, count);
    for (long i = 0; i < count; i++)
        place[i] = 1 + (float)next_random(1000) / 1000;
    for (long step = 0; step < steps; step++)
        advance(count, place, speed);
    printf("first place %.3f\n", place[0]);
    free(place);
    free(speed);
    return 0;
}
