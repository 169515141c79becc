/* build: gcc -O3 -march=native -ffast-math -g
 * kind: none
 * variable: none
 * Nothing is worth fixing: the pair loop is vectorised and its arrays stay in the first cache.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BLOBS = 1536,
    STEPS = 9000
};

static float x[BLOBS], y[BLOBS], circulation[BLOBS], u[BLOBS], v[BLOBS];

static void shed_wake(void)
{
    for (int i = 0; i < BLOBS; i++) {
        float angle = 3.14159265f * ((float)i + 0.5f) / BLOBS;
        x[i] = -cosf(angle);
        y[i] = 0.0f;
        circulation[i] = cosf(angle) / BLOBS;
    }
}

static void induce_velocity(float core_squared)
{
    for (int i = 0; i < BLOBS; i++) {
        float along = 0.0f, up = 0.0f;
        for (int j = 0; j < BLOBS; j++) {
            float dx = x[i] - x[j], dy = y[i] - y[j];
            float swirl = circulation[j] / (dx * dx + dy * dy + core_squared);
            along -= swirl * dy;
            up += swirl * dx;
        }
        u[i] = along;
        v[i] = up;
    }
}

static void convect(float dt)
{
    for (int i = 0; i < BLOBS; i++) {
        x[i] += dt * u[i];
        y[i] += dt * v[i];
    }
}

static double wake_extent(void)
{
    double square = 0.0;
    for (int i = 0; i < BLOBS; i++)
        square += x[i] * x[i] + y[i] * y[i];
    return sqrt(square / BLOBS);
}

int main(int argc, char **argv)
{
    int steps = (int)(STEPS * (argc > 1 ? atof(argv[1]) : 1.0));
    shed_wake();
    for (int step = 0; step < steps; step++) {
        induce_velocity(0.01f);
        convect(5e-4f);
    }
    printf("checksum %.5e\n", wake_extent());
    return 0;
}
