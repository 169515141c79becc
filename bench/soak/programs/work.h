/* Work with a known result, long enough for samples and windows to land in it. For C and C++. */
#pragma once

#include <stdint.h>

enum {
    WORK_CELLS = 1024,
    THREADS = 4
};

/* A thousand rounds take about two milliseconds. */
static __attribute__((noinline)) uint64_t work(uint64_t seed, int rounds)
{
    uint64_t cells[WORK_CELLS] = {0};
    for (int round = 0; round < rounds; round++)
        for (int i = 0; i < WORK_CELLS; i++) {
            seed = seed * 6364136223846793005U + 1442695040888963407U + cells[i];
            cells[i] = seed >> 33;
        }
    return seed;
}
