/* A low-pass filter on each of many channels. Every sample needs the filtered one before it, so a core that
 * works on one channel mostly waits. Advancing eight channels side by side fills the waits, and gives the
 * same result. */
#include "../example.h"

#define SAMPLES 500
#define TOGETHER 8

KERNEL void filter_singly(long channels, double (*signal)[SAMPLES])
{
    for (long channel = 0; channel < channels; channel++)
        for (long t = 1; t < SAMPLES; t++)
            signal[channel][t] = 0.9 * signal[channel][t - 1] + 0.1 * signal[channel][t];
}

KERNEL void filter_together(long channels, double (*signal)[SAMPLES])
{
    for (long first = 0; first < channels; first += TOGETHER)
        for (long t = 1; t < SAMPLES; t++)
#pragma GCC unroll 8
            for (long k = 0; k < TOGETHER; k++)
                signal[first + k][t] = 0.9 * signal[first + k][t - 1] + 0.1 * signal[first + k][t];
}

int main(int argc, char **argv)
{
    static const char *const versions[] = {"singly", "together", NULL};
    int interleaves = choose_version(argc, argv, versions, "[PASSES [GROUPS OF EIGHT CHANNELS]]");
    long passes = size_argument(argc, argv, 2, 40000), channels = TOGETHER * size_argument(argc, argv, 3, 8);
    double(*signal)[SAMPLES] = or_exit(calloc(channels, sizeof *signal));
    for (long channel = 0; channel < channels; channel++)
        for (long t = 0; t < SAMPLES; t++)
            signal[channel][t] = (double)(1 + next_random(1000));
    for (long pass = 0; pass < passes; pass++)
        (interleaves ? filter_together : filter_singly)(channels, signal);
    printf("last sample %.17g\n", signal[channels - 1][SAMPLES - 1]);
    free(signal);
    return 0;
}
