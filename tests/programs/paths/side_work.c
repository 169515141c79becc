/* Work that goes on beside a program's own instructions. Prints its system time, CPU time and page faults. */
#include <float.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

#define RUN_S 0.5
#define BYTES (16 << 20)
#define SMALLEST_PAGE_BYTES 4096
#define ROWS 300000
#define COLUMNS 12

static int goes_on(void)
{
    return clock() < RUN_S * CLOCKS_PER_SEC;
}

static void fault(void)
{
    while (goes_on()) {
        volatile char *memory = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise((void *)memory, BYTES, MADV_NOHUGEPAGE);
        for (long i = 0; i < BYTES; i += SMALLEST_PAGE_BYTES)
            memory[i] = 1;
        munmap((void *)memory, BYTES);
    }
}

/* The products depend on each other, so they take the time even where subnormal numbers are fast. */
__attribute__((noipa)) static double multiply(double value, double one)
{
    while (goes_on())
        for (int i = 0; i < 100000; i++)
            value *= one;
    return value;
}

/* Every block is new, and is freed only at the end. */
static void build_table(void)
{
    float **table = malloc(ROWS * sizeof *table);
    for (int row = 0; row < ROWS; row++)
        table[row] = calloc(COLUMNS, sizeof(float)); // rows
    while (goes_on())
        for (int column = 0; column < COLUMNS; column++)
            for (int row = 0; row < ROWS; row++)
                ((volatile float *)table[row])[column] += 1;
    for (int row = 0; row < ROWS; row++)
        free(table[row]);
    free(table);
}

int main(int argc, char **argv)
{
    volatile double tiny = DBL_MIN;
    tiny = tiny / 3 * 0.5; /* sets the status flags, which stay set */
    const char *work = argc > 1 ? argv[1] : "";
    if (strcmp(work, "faults") == 0)
        fault();
    else if (strcmp(work, "table") == 0)
        build_table();
    else
        multiply(strcmp(work, "subnormal") == 0 ? tiny : 1, 1);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double system_s = usage.ru_stime.tv_sec + usage.ru_stime.tv_usec / 1e6;
    printf("%f %f %ld\n", system_s, system_s + usage.ru_utime.tv_sec + usage.ru_utime.tv_usec / 1e6,
           usage.ru_minflt + usage.ru_majflt);
    return 0;
}
