/* build: gcc -O2 -g
 * kind: dependency-chain
 * variable: y1
 * Each filtered sample waits for the one before it, so the sample loop cannot be vectorised as it stands,
 * but several independent traces can be filtered side by side.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    TRACES = 24,
    SAMPLES = 2500,
    SHOTS = 24000
};

struct resonator {
    double gain, a1, a2;
};

static double recorded[TRACES][SAMPLES], filtered[TRACES][SAMPLES];

static void synthesise_gather(void)
{
    for (int trace = 0; trace < TRACES; trace++)
        for (int t = 0; t < SAMPLES; t++) {
            double lag = (t - 300.0 - 40.0 * trace) / 60.0;
            recorded[trace][t] = cos(6.0 * lag) / (1.0 + lag * lag) + 0.05 * sin(0.9 * t + trace);
        }
}

static struct resonator design_filter(double frequency, double radius)
{
    struct resonator f = {1.0 - radius, 2.0 * radius * cos(frequency), -radius * radius};
    return f;
}

#ifdef FIXED
static void bandpass(struct resonator f)
{
    for (int first = 0; first < TRACES; first += 4) {
        double y1[4] = {0}, y2[4] = {0};
        for (int t = 0; t < SAMPLES; t++) {
#pragma GCC unroll 4
            for (int k = 0; k < 4; k++) {
                double y = f.gain * recorded[first + k][t] + f.a1 * y1[k] + f.a2 * y2[k];
                filtered[first + k][t] = y;
                y2[k] = y1[k];
                y1[k] = y;
            }
        }
    }
}
#else
static void bandpass(struct resonator f)
{
    for (int trace = 0; trace < TRACES; trace++) {
        double y1 = 0.0, y2 = 0.0;
        for (int t = 0; t < SAMPLES; t++) {
            double y = f.gain * recorded[trace][t] + f.a1 * y1 + f.a2 * y2;
            filtered[trace][t] = y;
            y2 = y1;
            y1 = y;
        }
    }
}
#endif

static double stack_along_moveout(int onset)
{
    double power = 0.0;
    for (int trace = 0; trace < TRACES; trace++) {
        double amplitude = filtered[trace][onset + 40 * trace];
        power += amplitude * amplitude;
    }
    return power;
}

int main(int argc, char **argv)
{
    int shots = (int)(SHOTS * (argc > 1 ? atof(argv[1]) : 1.0));
    double power = 0.0;
    synthesise_gather();
    for (int shot = 0; shot < shots; shot++) {
        bandpass(design_filter(0.05 + 0.001 * (shot % 100), 0.95));
        power += stack_along_moveout(250 + shot % 128);
    }
    printf("checksum %.9e\n", power);
    return 0;
}
