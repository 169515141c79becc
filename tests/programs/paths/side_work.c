/* Work that goes on beside a program's own instructions. Prints its system time, CPU time and page faults. */
#include <float.h>
#include <pthread.h>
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
#define TASKS 2000
#define BLOCKS_PER_SITE 10
#define WIDE_ROWS 40000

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

#ifdef __x86_64__
/* Branches that cannot be foreseen put samples just behind the product, which never runs. */
static void avoid(double tiny)
{
    while (goes_on()) {
        unsigned long trips = 100000, random = 1;
        __asm__ volatile("1: imul %1, %1; add $12345, %1; rol $17, %1; test $1, %1; jz 2f; jnz 2f\n"
                         "mulsd %2, %2; 2: dec %0; jnz 1b"
                         : "+r"(trips), "+r"(random), "+x"(tiny));
    }
}

/* No register ever holds the subnormal number. The branch is never taken. */
static void *scale_in_memory(void *unused)
{
    static const double tiny = DBL_MIN / 4;
    while (goes_on()) {
        unsigned long trips = 10000;
        double value = 1;
        __asm__ volatile("1: test %0, %0; jz 2f; addsd %2, %1; 2: dec %0; jnz 1b"
                         : "+r"(trips), "+x"(value)
                         : "m"(tiny));
    }
    return unused;
}
#endif

static void *volatile block;

static void *allocate_a_little(void *unused)
{
    for (int i = 0; i < BLOCKS_PER_SITE; i++)
        free(block = malloc(24));
    for (int i = 0; i < BLOCKS_PER_SITE; i++)
        free(block = malloc(40));
    return unused;
}

static void run_tasks(void)
{
    for (int i = 0; i < TASKS; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, allocate_a_little, NULL);
        pthread_join(thread, NULL);
    }
}

/* More than can have a name. */
static void keep_wide_rows(void)
{
    for (int row = 0; row < WIDE_ROWS; row++)
        block = malloc(row < WIDE_ROWS / 5 ? 65536 : 2048);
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
#ifdef __x86_64__
    pthread_t heir;
    if (strcmp(work, "avoid") == 0)
        avoid(tiny);
    if (strcmp(work, "orphan") == 0 && pthread_create(&heir, NULL, scale_in_memory, NULL) == 0) {
        puts("0 0 0");
        pthread_exit(NULL);
    }
#endif
    if (strcmp(work, "faults") == 0)
        fault();
    else if (strcmp(work, "tasks") == 0)
        run_tasks();
    else if (strcmp(work, "wide") == 0)
        keep_wide_rows();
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
