/* build: gcc -O3 -march=native
 * kind: none
 * variable: none
 * Nothing is worth fixing: the particles are independent, their loop is vectorised, and the bunch stays in
 * the first cache.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    PARTICLES = 768,
    CELLS = 24
};

struct cell {
    double drift, quadrupole, sextupole;
};

static _Alignas(64) double x[PARTICLES], px[PARTICLES], y[PARTICLES], py[PARTICLES];

static void design_ring(struct cell ring[CELLS])
{
    for (int c = 0; c < CELLS; c++)
        ring[c] = (struct cell){2.1, c % 2 ? -0.47 : 0.49, c % 2 ? -0.2 : 0.3};
}

static void inject(void)
{
    for (int p = 0; p < PARTICLES; p++) {
        double radius = 1e-3 * sqrt((p + 0.5) / PARTICLES);
        x[p] = radius * cos(2.4 * p);
        px[p] = 0.2 * radius * sin(2.4 * p);
        y[p] = radius * cos(1.1 * p);
        py[p] = 0.2 * radius * sin(1.1 * p);
    }
}

/* Takes the bunch through four cells. */
static void track(const struct cell *restrict arc)
{
    for (int p = 0; p < PARTICLES; p++) {
        double u = x[p], pu = px[p], v = y[p], pv = py[p];
        for (int c = 0; c < 4; c++) {
            u += arc[c].drift * pu;
            v += arc[c].drift * pv;
            pu -= arc[c].quadrupole * u + arc[c].sextupole * (u * u - v * v);
            pv += v * (arc[c].quadrupole + 2.0 * arc[c].sextupole * u);
        }
        x[p] = u;
        px[p] = pu;
        y[p] = v;
        py[p] = pv;
    }
}

static double beam_size(void)
{
    double sum = 0.0;
    for (int p = 0; p < PARTICLES; p++)
        sum += x[p] * x[p] + y[p] * y[p];
    return sqrt(sum / PARTICLES);
}

int main(int argc, char **argv)
{
    int turns = (int)(500000 * (argc > 1 ? atof(argv[1]) : 1.0));
    struct cell ring[CELLS];
    design_ring(ring);
    inject();
    for (int turn = 0; turn < turns; turn++)
        for (int c = 0; c < CELLS; c += 4)
            track(&ring[c]);
    printf("checksum %.6e\n", beam_size());
    return 0;
}
