/* Between the two passes of a 2-D FFT, radar echoes are windowed and turned from pulse order to range order.
 * The fix turns them in tiles.
 * target: --cache 32K */
#include "case.h"

enum {
    N = 744,
    TILE = 24
};
struct sample {
    float re, im;
};
struct sample by_pulse[N][N] LINE_ALIGNED, by_range[N][N] LINE_ALIGNED;
float window[N];

void prepare(void)
{
    for (int pulse = 0; pulse < N; pulse++) {
        window[pulse] = 4.0f * pulse * (N - pulse) / (N * N);
        for (int gate = 0; gate < N; gate++)
            by_pulse[pulse][gate] = (struct sample){pulse % 9, gate % 5};
    }
}

static inline void turn(int first_gate, int first_pulse, int size)
{
    for (int gate = first_gate; gate < first_gate + size; gate++)
        for (int pulse = first_pulse; pulse < first_pulse + size; pulse++) {
            struct sample echo = by_pulse[pulse][gate];
            by_range[gate][pulse] = (struct sample){window[pulse] * echo.re, window[pulse] * echo.im};
        }
}

void flawed(void)
{
    for (int burst = 0; burst < 6; burst++) {
        turn(0, 0, N);
        keep(by_range[burst][1].re);
    }
}

void fixed(void)
{
    for (int burst = 0; burst < 6; burst++) {
        for (int gate = 0; gate < N; gate += TILE)
            for (int pulse = 0; pulse < N; pulse += TILE)
                turn(gate, pulse, TILE);
        keep(by_range[burst][1].re);
    }
}
