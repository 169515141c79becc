/* build: clang -O2
 * kind: math-calls
 * variable: elevation
 * A cosine is called for every wave at every gauge in every frame, although the phase is the sum of a fixed
 * part in space and a part in time that all gauges share.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WAVES = 96,
    GAUGES = 400
};

static double amplitude[WAVES], wavenumber[WAVES], frequency[WAVES], offset[WAVES];
static double position[GAUGES], elevation[GAUGES], crest[GAUGES];
#ifdef FIXED
static double cos_space[WAVES][GAUGES], sin_space[WAVES][GAUGES];
#endif

static void make_spectrum(double peak)
{
    for (int g = 0; g < GAUGES; g++)
        position[g] = 2.5 * g + 0.4 * (g % 7);
    for (int w = 0; w < WAVES; w++) {
        frequency[w] = 0.35 + 0.0173 * w;
        wavenumber[w] = frequency[w] * frequency[w] / 9.81;
        amplitude[w] = sqrt(0.027 * pow(frequency[w], -5.0) * exp(-1.25 * pow(peak / frequency[w], 4.0)));
        offset[w] = fmod(2.399963 * w * w, 6.283185);
#ifdef FIXED
        for (int g = 0; g < GAUGES; g++) {
            cos_space[w][g] = cos(wavenumber[w] * position[g] + offset[w]);
            sin_space[w][g] = sin(wavenumber[w] * position[g] + offset[w]);
        }
#endif
    }
}

static void synthesise(double time)
{
    for (int g = 0; g < GAUGES; g++)
        elevation[g] = 0.0;
    for (int w = 0; w < WAVES; w++) {
#ifdef FIXED
        double in_phase = amplitude[w] * cos(frequency[w] * time);
        double quadrature = amplitude[w] * sin(frequency[w] * time);
        for (int g = 0; g < GAUGES; g++)
            elevation[g] += in_phase * cos_space[w][g] + quadrature * sin_space[w][g];
#else
        for (int g = 0; g < GAUGES; g++)
            elevation[g] += amplitude[w] * cos(wavenumber[w] * position[g] + offset[w] - frequency[w] * time);
#endif
    }
}

static void record_crests(void)
{
    for (int g = 0; g < GAUGES; g++)
        crest[g] = elevation[g] > crest[g] ? elevation[g] : crest[g];
}

int main(int argc, char **argv)
{
    int frames = (int)(7000 * (argc > 1 ? atof(argv[1]) : 1.0));
    make_spectrum(0.6);
    for (int frame = 0; frame < frames; frame++) {
        synthesise(0.25 * frame);
        record_crests();
    }
    double checksum = 0.0;
    for (int g = 0; g < GAUGES; g++)
        checksum += crest[g];
    printf("checksum %.8e\n", checksum);
    return 0;
}
