/* Shortest paths. The way to the stop is in the row that the loop writes, so every trip loads it again and
 * the loop stays scalar. It never changes, as no length is negative. */
#include "kernel.h"

#define TOWNS 200

int lengths[TOWNS][TOWNS];

void prepare(void)
{
    for (int from = 0; from < TOWNS; from++)
        for (int to = 0; to < TOWNS; to++)
            lengths[from][to] = (from * 31 + to * 17) % 101;
}

KERNEL reloading(int towns, int *row, int (*length)[TOWNS])
{
    for (int stop = 0; stop < towns; stop++)
        for (int to = 0; to < towns; to++) {
            int detour = row[stop] + length[stop][to];
            row[to] = detour < row[to] ? detour : row[to];
        }
}

KERNEL hoisting(int towns, int *row, int (*length)[TOWNS])
{
    for (int stop = 0; stop < towns; stop++) {
        int so_far = row[stop];
        for (int to = 0; to < towns; to++) {
            int detour = so_far + length[stop][to];
            row[to] = detour < row[to] ? detour : row[to];
        }
    }
}

static int best[TOWNS];

void flawed(void)
{
    reloading(TOWNS, best, lengths);
}

void fixed(void)
{
    hoisting(TOWNS, best, lengths);
}
