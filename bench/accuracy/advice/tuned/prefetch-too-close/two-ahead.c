/* Prefetches a counter of a histogram two keys before it is needed. */
#include "case.h"

#define KEYS 400000

int keys[KEYS + 64];
long counters[KEYS];

void prepare(void)
{
    shuffle(keys, KEYS);
}

static inline __attribute__((always_inline)) void count(int ahead)
{
    for (int i = 0; i < KEYS; i++) {
        __builtin_prefetch(&counters[keys[i + ahead]], 1);
        counters[keys[i]]++;
    }
}

void flawed(void)
{
    count(2);
}

void fixed(void)
{
    count(24);
}
