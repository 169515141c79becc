/* Moves particles, and needs 32 of each one's 128 bytes for it. */
#include "case.h"

#include <stdlib.h>

struct motion {
    double x[2], v[2];
};
struct particle {
    struct motion motion;
    double history[12];
};
long count = 100000;
struct particle *particles;
struct motion *motions;

void prepare(void)
{
    particles = calloc(count, sizeof *particles);
    motions = calloc(count, sizeof *motions);
}

void flawed(void)
{
    for (long i = 0; i < count; i++)
        for (int d = 0; d < 2; d++)
            particles[i].motion.x[d] += 0.1 * particles[i].motion.v[d];
}

void fixed(void)
{
    for (long i = 0; i < count; i++)
        for (int d = 0; d < 2; d++)
            motions[i].x[d] += 0.1 * motions[i].v[d];
}
