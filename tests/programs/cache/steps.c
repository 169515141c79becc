/* Time steps of three loops, whose fetches can be counted by hand. Usage: steps SECONDS */
#include <stdlib.h>
#include <time.h>

#define KERNEL __attribute__((noinline))
#define DOUBLES_PER_MIB (1L << 17)
#define SMALL (12 * DOUBLES_PER_MIB)
#define LARGE (40 * DOUBLES_PER_MIB)

/* It follows the large array, so it fetches a line for every 8 accesses. */
static KERNEL void produce(volatile double *fresh)
{
    for (long i = 0; i < SMALL; i++)
        fresh[i] = 1;
}

/* At most 24 MiB pass between the two uses of a line of `fresh`, and at least 12. */
static KERNEL void consume(volatile double *result, const volatile double *fresh)
{
    for (long i = 0; i < SMALL; i++)
        result[i] = fresh[i];
}

static KERNEL void flood(volatile double *large)
{
    for (long i = 0; i < LARGE; i++)
        large[i] = 2;
}

static double now_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

int main(int argc, char **argv)
{
    double end_s = now_s() + (argc > 1 ? strtod(argv[1], NULL) : 0);
    double *fresh = malloc(SMALL * sizeof *fresh);
    double *result = malloc(SMALL * sizeof *result);
    double *large = malloc(LARGE * sizeof *large);
    while (fresh && result && large && now_s() < end_s) {
        produce(fresh);
        consume(result, fresh);
        flood(large);
    }
    free(large);
    free(result);
    free(fresh);
    return 0;
}
