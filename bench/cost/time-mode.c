/* Computes at the bottom of a deep stack: a fixed amount, or with an argument for that many seconds of CPU
 * time. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
    DEPTH = 200,
    ROUNDS = 1000,
    STEPS = 1000000
};

static __attribute__((noinline)) unsigned long descend(int depth, unsigned long value)
{
    if (depth > 0)
        value = descend(depth - 1, value);
    else
        for (int i = 0; i < STEPS; i++)
            value = value * 6364136223846793005U + 1;
    __asm__ volatile("" : "+r"(value));
    return value;
}

int main(int argc, char **argv)
{
    clock_t limit = argc > 1 ? strtol(argv[1], NULL, 10) * CLOCKS_PER_SEC : 0;
    unsigned long value = 1;
    for (int round = 0; limit ? clock() < limit : round < ROUNDS; round++)
        value = descend(DEPTH, value);
    printf("%lu\n", value);
    return 0;
}
