/* Runs one version of a case: driver flawed|fixed|none [REPEATS], where REPEATS may be a time such as 10s, or
 * processor time such as 1500ms. */
#include "case.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#pragma weak prepare
#pragma weak fixed

void keep(double value)
{
    __asm__ volatile("" : : "g"(value) : "memory");
}

void shuffle(int *order, int count)
{
    unsigned long long state = 7;
    for (int i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        int other = (int)((state >> 33) % (unsigned)(i + 1));
        order[i] = order[other];
        order[other] = i;
    }
}

/* Asking for the processor time is a system call, so it is done only as the coarse clock moves on. */
static long processor_ms(void)
{
    static long asked_ns = -1, used_ms;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    if (now.tv_nsec != asked_ns)
        used_ms = clock() / (CLOCKS_PER_SEC / 1000);
    asked_ns = now.tv_nsec;
    return used_ms;
}

int main(int argc, char **argv)
{
    if (argc < 2)
        return 2;
    if (prepare)
        prepare();
    char *unit = "";
    long amount = argc > 2 ? strtol(argv[2], &unit, 10) : 1;
    long start = *unit == 'm' ? processor_ms() : time(NULL);
    for (long done = 0; (*unit == 'm'   ? processor_ms() - start
                         : *unit == 's' ? time(NULL) - start
                                        : done) < amount;
         done++)
        if (strcmp(argv[1], "flawed") == 0)
            flawed();
        else if (fixed && strcmp(argv[1], "fixed") == 0)
            fixed();
    return 0;
}
