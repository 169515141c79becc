/* Goes through a recording once for each of its interleaved channels. */
#include "case.h"

#include <stdlib.h>

#define FRAMES 60000
#define CHANNELS 24

short recording[FRAMES][CHANNELS];
long energy[CHANNELS];

void flawed(void)
{
    for (int channel = 0; channel < CHANNELS; channel++)
        for (int frame = 0; frame < FRAMES; frame++)
            energy[channel] += labs(recording[frame][channel]);
}

void fixed(void)
{
    for (int frame = 0; frame < FRAMES; frame++)
        for (int channel = 0; channel < CHANNELS; channel++)
            energy[channel] += labs(recording[frame][channel]);
}
