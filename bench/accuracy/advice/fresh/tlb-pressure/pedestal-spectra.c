/* Each of 4000 detector channels has a page-long histogram, of which noise fills a single line.
 * The fix stores the same range of bins of all channels together.
 * target: --cache 2M */
#include "case.h"

enum {
    CHANNELS = 4000,
    RANGES = 65,
    WIDTH = 16,
    PEDESTAL = 96,
    READOUTS = 32
};
unsigned by_channel[CHANNELS][RANGES * WIDTH] LINE_ALIGNED, by_range[RANGES][CHANNELS][WIDTH] LINE_ALIGNED;
unsigned short codes[READOUTS][CHANNELS];

void prepare(void)
{
    unsigned state = 1;
    for (int r = 0; r < READOUTS; r++)
        for (int c = 0; c < CHANNELS; c++) {
            state = state * 1664525 + 1013904223;
            codes[r][c] = PEDESTAL + (state >> 28);
        }
}

void flawed(void)
{
    for (int event = 0; event < 600; event++)
        for (int c = 0; c < CHANNELS; c++)
            by_channel[c][codes[event % READOUTS][c]]++;
    keep(by_channel[0][PEDESTAL]);
}

void fixed(void)
{
    for (int event = 0; event < 600; event++)
        for (int c = 0; c < CHANNELS; c++) {
            unsigned code = codes[event % READOUTS][c];
            by_range[code / WIDTH][c][code % WIDTH]++;
        }
    int pedestal_range = PEDESTAL / WIDTH;
    keep(by_range[pedestal_range][0][0]);
}
