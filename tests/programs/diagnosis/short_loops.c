/* The innermost loop has four trips, which gcc writes out only at -O3. */
#include "kernel.h"

#define PIXELS 2048

static unsigned char frame[PIXELS + 4], mask[4];
static unsigned short mismatch[PIXELS];

KERNEL compare(const unsigned char *from, const unsigned char *with, int limit)
{
    for (int p = 0; p < PIXELS; p++) {
        unsigned sum = 0;
        for (int x = 0; x < 4; x++) {
            int at = p + x < limit ? p + x : limit;
            sum += from[at] ^ with[x];
        }
        mismatch[p] = (unsigned short)sum;
    }
}

void prepare(void)
{
    for (int p = 0; p < PIXELS; p++)
        frame[p] = (unsigned char)p;
}

void flawed(void)
{
    compare(frame, mask, PIXELS);
    keep(mismatch[1]);
}
