/* build: gcc -g
 * kind: build-flags
 * variable: none
 * It is built without optimisation; the pragma under FIXED stands for adding -O2.
 */
#ifdef FIXED
#pragma GCC optimize("O2")
#endif
#include <stdio.h>
#include <stdlib.h>

enum {
    CELLS = 2000,
    STEPS = 275000
};

struct ring {
    double voltage[CELLS], recovery[CELLS], input[CELLS], bias[CELLS];
};

static void prepare(struct ring *cells)
{
    for (int i = 0; i < CELLS; i++) {
        cells->voltage[i] = -1.0 + 0.001 * i;
        cells->recovery[i] = 0.1;
        cells->bias[i] = 0.5 + 0.0001 * i;
    }
}

static void couple(struct ring *cells, double conductance)
{
    const double *v = cells->voltage;
    for (int i = 1; i < CELLS - 1; i++)
        cells->input[i] = cells->bias[i] + conductance * (v[i - 1] - 2.0 * v[i] + v[i + 1]);
    cells->input[0] = cells->bias[0] + conductance * (v[CELLS - 1] - 2.0 * v[0] + v[1]);
    cells->input[CELLS - 1] =
        cells->bias[CELLS - 1] + conductance * (v[CELLS - 2] - 2.0 * v[CELLS - 1] + v[0]);
}

static void excite(struct ring *cells, double dt)
{
    for (int i = 0; i < CELLS; i++) {
        double v = cells->voltage[i], w = cells->recovery[i];
        cells->voltage[i] = v + dt * (v - v * v * v * (1.0 / 3.0) - w + cells->input[i]);
        cells->recovery[i] = w + dt * 0.08 * (v + 0.7 - 0.8 * w);
    }
}

static double field_power(const struct ring *cells)
{
    double power = 0.0;
    for (int i = 0; i < CELLS; i++)
        power += cells->voltage[i] * cells->voltage[i];
    return power / CELLS;
}

int main(int argc, char **argv)
{
    static struct ring cells;
    int steps = (int)(STEPS * (argc > 1 ? atof(argv[1]) : 1.0));
    double power = 0.0;
    prepare(&cells);
    for (int step = 0; step < steps; step++) {
        couple(&cells, 0.3);
        excite(&cells, 0.005);
        if (step % 200 == 0)
            power += field_power(&cells);
    }
    printf("checksum %.9e\n", power);
    return 0;
}
