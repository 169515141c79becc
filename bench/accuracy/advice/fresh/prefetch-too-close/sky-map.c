/* Bins photons into a sky map and prefetches the pixel of the very next photon.
 * The fix looks 48 photons ahead. */
#include "case.h"

enum {
    PIXELS = 500000,
    PHOTONS = 1000000,
    FAR = 48
};
struct pixel {
    float energy;
    int count;
} sky[PIXELS];
int hit[PHOTONS + FAR];
float energy[PHOTONS];

void prepare(void)
{
    shuffle(hit, PHOTONS);
    for (int i = 0; i < PHOTONS; i++) {
        hit[i] %= PIXELS;
        energy[i] = 1 + i % 50;
    }
}

static inline __attribute__((always_inline)) void bin(int ahead)
{
    for (int orbit = 0; orbit < 2; orbit++) {
        for (int i = 0; i < PHOTONS; i++) {
            __builtin_prefetch(&sky[hit[i + ahead]], 1);
            struct pixel *pixel = &sky[hit[i]];
            pixel->energy += energy[i];
            pixel->count++;
        }
        keep(sky[0].energy);
    }
}

void flawed(void)
{
    bin(1);
}

void fixed(void)
{
    bin(FAR);
}
