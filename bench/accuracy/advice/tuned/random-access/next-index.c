/* Follows a cycle of indices. */
#include "case.h"

#define N 300000

int order[N], next[N], in_order[N];

void prepare(void)
{
    shuffle(order, N);
    for (int i = 0; i < N; i++) {
        next[order[i]] = order[(i + 1) % N];
        in_order[i] = (i + 1) % N;
    }
}

static inline __attribute__((always_inline)) void follow(const int *links)
{
    int at = 0;
    for (int i = 0; i < 3 * N; i++)
        at = links[at];
    keep(at);
}

void flawed(void)
{
    follow(next);
}

void fixed(void)
{
    follow(in_order);
}
