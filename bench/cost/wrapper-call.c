/* Prints the CPU nanoseconds of one wrapped call. Usage: wrapper-call small|large|sleep DEPTH */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define CALLS_PER_READING 100

static void *volatile block;

static long repeat(const char *kind)
{
    long calls = 0;
    size_t bytes = strcmp(kind, "small") == 0 ? 64 : strcmp(kind, "large") == 0 ? 4096 : 0;
    for (int batch = bytes ? 100 * CALLS_PER_READING : CALLS_PER_READING; clock() < CLOCKS_PER_SEC;
         calls += batch) {
        for (int i = 0; i < batch; i++) {
            if (bytes)
                free(block = malloc(bytes));
            else
                usleep(1);
        }
    }
    return calls;
}

__attribute__((noinline)) static long descend(const char *kind, long depth)
{
    volatile long calls = depth ? descend(kind, depth - 1) : repeat(kind);
    return calls;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long calls = descend(argv[1], strtol(argv[2], NULL, 10));
    printf("%.1f\n", 1e9 * (double)clock() / CLOCKS_PER_SEC / (double)calls);
    return 0;
}
