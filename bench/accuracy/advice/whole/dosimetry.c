/* build: gcc -O2 -fopenmp
 * kind: lock-contention
 * variable: dose
 * Every collision enters a critical section to add to the shared depth profile, where each thread could keep
 * a profile of its own.
 */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SLABS = 200
};

struct photon {
    double depth, direction, energy;
    uint64_t state;
};

static double uniform(struct photon *p)
{
    uint64_t z = p->state += 0x9e3779b97f4a7c15u;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9u;
    z = (z ^ z >> 27) * 0x94d049bb133111ebu;
    return (double)(z >> 11) * 0x1p-53;
}

/* Moves the photon to its next collision, and returns the energy that it leaves there. */
static double collide(struct photon *p)
{
    double path = uniform(p);
    p->depth += p->direction * (1.0 + 12.0 * path * path);
    p->direction = 0.85 * p->direction + 0.3 * (uniform(p) - 0.45);
    double lost = 0.2 * uniform(p) * p->energy;
    p->energy -= lost;
    return lost;
}

static void irradiate(long histories, double dose[SLABS])
{
#ifdef FIXED
#pragma omp parallel for reduction(+ : dose[:SLABS])
#else
#pragma omp parallel for
#endif
    for (long history = 0; history < histories; history++) {
        struct photon p = {0.0, 1.0, 6.0, (uint64_t)history * 0xd1342543de82ef95u};
        while (p.energy > 0.05) {
            double lost = collide(&p);
            if (p.depth < 0.0 || p.depth >= SLABS)
                break;
#ifndef FIXED
#pragma omp critical
#endif
            dose[(int)p.depth] += lost;
        }
    }
}

int main(int argc, char **argv)
{
    long histories = (long)(2000000 * (argc > 1 ? atof(argv[1]) : 1.0));
    double dose[SLABS] = {0.0};
    irradiate(histories, dose);
    double checksum = 0.0;
    for (int slab = 0; slab < SLABS; slab++)
        checksum += (slab + 0.5) * dose[slab];
    printf("checksum %.8e\n", checksum);
    return 0;
}
