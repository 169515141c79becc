/* build: clang -O3 -march=native
 * kind: not-vectorized
 * variable: nitrate
 * The test for a negative concentration can leave the growth loop, which keeps it scalar; it can be noted in
 * the loop and acted on afterwards.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BOXES = 1536
};

static float nitrate[BOXES], algae[BOXES], grazers[BOXES], light[BOXES];

static void seed_ocean(void)
{
    for (int i = 0; i < BOXES; i++) {
        nitrate[i] = 3.0f + 0.001f * i;
        algae[i] = 0.4f;
        grazers[i] = 0.2f;
        light[i] = 0.3f + 0.7f * expf(-0.05f * (i % 48));
    }
}

static void give_up(int step)
{
    fprintf(stderr, "negative nitrate in step %d: shorten the time step\n", step);
    exit(1);
}

static void grow(int step, float sun, float dt)
{
#ifdef FIXED
    int negative = 0;
#endif
    for (int i = 0; i < BOXES; i++) {
        float n = nitrate[i], p = algae[i], z = grazers[i];
#ifdef FIXED
        negative |= n < 0.0f;
#else
        if (n < 0.0f)
            give_up(step);
#endif
        float uptake = sun * light[i] * p * n / (0.8f + n);
        float grazing = 0.5f * z * p * p;
        float decay = 0.05f * p, death = 0.3f * z * z;
        nitrate[i] = n + dt * (decay + death + 0.6f * grazing - uptake);
        algae[i] = p + dt * (uptake - grazing - decay);
        grazers[i] = z + dt * (0.4f * grazing - death);
    }
#ifdef FIXED
    if (negative)
        give_up(step);
#endif
}

static double standing_stock(void)
{
    double sum = 0.0;
    for (int i = 0; i < BOXES; i++)
        sum += algae[i];
    return sum;
}

int main(int argc, char **argv)
{
    int steps = (int)(700000 * (argc > 1 ? atof(argv[1]) : 1.0));
    seed_ocean();
    for (int step = 0; step < steps; step++)
        grow(step, 1.0f + 0.5f * sinf(3.44e-4f * step), 0.02f);
    printf("checksum %.4e\n", standing_stock());
    return 0;
}
