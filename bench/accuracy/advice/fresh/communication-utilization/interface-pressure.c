/* Two subdomains read each other's interface pressure from 64-byte node records.
 * The fix passes the pressures in packed buffers.
 * target: --cache 1M */
#include "case.h"

#include <omp.h>

enum {
    NODES = 4000
};
struct node {
    double pressure, density, velocity[3], position[3];
};
struct node nodes[2][NODES] LINE_ALIGNED;
double buffers[2][NODES] LINE_ALIGNED, loads[2][NODES] LINE_ALIGNED;

void flawed(void)
{
#pragma omp parallel num_threads(2)
    for (int step = 0, me = omp_get_thread_num(); step < 150; step++) {
        for (int i = 0; i < NODES; i++)
            nodes[me][i].pressure = 1 + 0.5 * loads[me][i];
#pragma omp barrier
        for (int i = 0; i < NODES; i++)
            loads[me][i] = 0.5 * (loads[me][i] + nodes[1 - me][i].pressure);
#pragma omp barrier
    }
    keep(loads[0][0]);
}

void fixed(void)
{
#pragma omp parallel num_threads(2)
    for (int step = 0, me = omp_get_thread_num(); step < 150; step++) {
        for (int i = 0; i < NODES; i++)
            buffers[me][i] = 1 + 0.5 * loads[me][i];
#pragma omp barrier
        for (int i = 0; i < NODES; i++)
            loads[me][i] = 0.5 * (loads[me][i] + buffers[1 - me][i]);
#pragma omp barrier
    }
    keep(loads[0][0]);
}
