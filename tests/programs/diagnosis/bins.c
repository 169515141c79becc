/* Finds the bin of each energy by trying the edges one after another. */
#include "case.h"

#define BINS 3000
#define EVENTS 200

double edge[BINS], energy[EVENTS];
int bin_of[EVENTS];

void prepare(void)
{
    for (int bin = 0; bin < BINS; bin++)
        edge[bin] = (double)bin * bin;
    for (int event = 0; event < EVENTS; event++)
        energy[event] = edge[event * 137 % BINS];
}

void flawed(void)
{
    for (int event = 0; event < EVENTS; event++) {
        int bin = 0;
        while (bin < BINS && edge[bin] < energy[event])
            bin++;
        bin_of[event] = bin;
    }
}

void fixed(void)
{
    for (int event = 0; event < EVENTS; event++) {
        int bin = 0;
        for (int end = BINS; bin < end;)
            if (edge[(bin + end) / 2] < energy[event])
                bin = (bin + end) / 2 + 1;
            else
                end = (bin + end) / 2;
        bin_of[event] = bin;
    }
}
