/* Condensation reads every field of a droplet and changes only its radius, yet the whole line is written
 * back. The fix keeps the radii in an array of their own. */
#include "case.h"

enum {
    DROPLETS = 70000
};
struct surroundings {
    double vapour, saturation, curvature, solute, diffusivity, ventilation, latent;
};
struct droplet {
    struct surroundings air;
    double radius;
} droplets[DROPLETS] LINE_ALIGNED;
struct surroundings air[DROPLETS];
double radii[DROPLETS];

void prepare(void)
{
    for (int i = 0; i < DROPLETS; i++) {
        air[i] = (struct surroundings){1.02 + 0.001 * (i % 9), 1, 0.002, 0.001, 0.2, 1.1, 0.3};
        radii[i] = 1 + i % 5;
        droplets[i] = (struct droplet){air[i], radii[i]};
    }
}

static inline double grown(const struct surroundings *s, double radius)
{
    double excess = s->vapour - s->saturation - s->curvature + s->solute;
    return radius + s->diffusivity * s->ventilation * excess / (radius + s->latent);
}

void flawed(void)
{
    for (int step = 0; step < 24; step++) {
        for (int i = 0; i < DROPLETS; i++)
            droplets[i].radius = grown(&droplets[i].air, droplets[i].radius);
        keep(droplets[step].radius);
    }
}

void fixed(void)
{
    for (int step = 0; step < 24; step++) {
        for (int i = 0; i < DROPLETS; i++)
            radii[i] = grown(&air[i], radii[i]);
        keep(radii[step]);
    }
}
