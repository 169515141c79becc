/* Stacks one line-sized time window from every trace, in regular strides longer than a page.
 * The fix prefetches 16 traces ahead.
 * target: --cache 32K */
#include "case.h"

enum {
    TRACES = 900,
    WINDOWS = 97,
    SAMPLES = 16,
    AHEAD = 16
};
float traces[TRACES + AHEAD][WINDOWS][SAMPLES] LINE_ALIGNED, taper[TRACES];

void prepare(void)
{
    for (int t = 0; t < TRACES; t++) {
        taper[t] = 1.0f / (1 + t % 8);
        for (int w = 0; w < WINDOWS; w++)
            for (int s = 0; s < SAMPLES; s++)
                traces[t][w][s] = (t + 3 * w + s) % 15 - 7;
    }
}

/* The power of each stack decides which window comes next. */
static inline __attribute__((always_inline)) void follow_events(int prefetch)
{
    for (int pick = 0, w = 0; pick < 1200; pick++) {
        float stack[SAMPLES] = {0}, power = 0;
        for (int t = 0; t < TRACES; t++) {
            if (prefetch)
                __builtin_prefetch(traces[t + AHEAD][w]);
            for (int s = 0; s < SAMPLES; s++)
                stack[s] += taper[t] * traces[t][w][s];
        }
        for (int s = 0; s < SAMPLES; s++)
            power += stack[s] * stack[s];
        keep(power);
        w = (w + 30 + ((long)power + pick) % 17) % WINDOWS;
    }
}

void flawed(void)
{
    follow_events(0);
}

void fixed(void)
{
    follow_events(1);
}
