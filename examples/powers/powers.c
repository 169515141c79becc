/* A damped force that falls with the cube of the distance. As first written, each particle costs a call of
 * pow and one of exp; a product and a factor that is computed once do the same. */
#include "../example.h"

#include <math.h>

KERNEL void push_with_calls(long count, const double *distance, double *speed, double time)
{
    for (long i = 0; i < count; i++) {
        double damping = exp(-0.001 * time);
        speed[i] += damping / pow(distance[i], 3);
    }
}

KERNEL void push_with_products(long count, const double *distance, double *speed, double time)
{
    double damping = exp(-0.001 * time);
    for (long i = 0; i < count; i++)
        speed[i] += damping / (distance[i] * distance[i] * distance[i]);
}

int main(int argc, char **argv)
{
    static const char *const versions[] = {"calls", "products", NULL};
    int multiplies = choose_version(argc, argv, versions, "[STEPS [PARTICLES]]");
    long steps = size_argument(argc, argv, 2, 20000), count = size_argument(argc, argv, 3, 10000);
    double *distance = NEW_ARRAY(double, count), *speed = NEW_ARRAY(double, count);
    for (long i = 0; i < count; i++)
        distance[i] = 1 + (double)next_random(1000) / 100;
    for (long step = 1; step <= steps; step++)
        (multiplies ? push_with_products : push_with_calls)(count, distance, speed, (double)step);
    printf("first speed %.12g\n", speed[0]);
    free(distance);
    free(speed);
    return 0;
}
