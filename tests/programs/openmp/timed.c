/* Two threads with a built-in flaw, named by the argument. The program times its own work and prints the
 * truth, which therefore holds on a loaded machine too. */
#include <omp.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

#define KERNEL static __attribute__((noinline))

enum {
    ROUNDS = 10
};

static const double UNIT_S = 0.01;
long counter;
static double work_s[2], rounds_s[ROUNDS][2], waited_s[2];

static double now_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) double work(double seconds)
{
    double start_s = now_s(), spent_s, x = 1;
    while ((spent_s = now_s() - start_s) < seconds)
        for (int i = 0; i < 2000; i++) {
            x = x / 3 + 1;
            __asm__ volatile("" : : "g"(x));
        }
    work_s[omp_get_thread_num()] += spent_s;
    return spent_s;
}

/* One thread works three times as long as the other; with `swap` they take turns. */
KERNEL void unequal(int ratio, int swap)
{
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel
        {
            int thread = omp_get_thread_num();
            rounds_s[round][thread] = work((thread + round * swap) % 2 ? ratio * UNIT_S : UNIT_S);
        }
    }
}

KERNEL void inner(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
        int thread = omp_get_thread_num();
        rounds_s[round][thread] = work((thread + round) % 2 ? 3 * UNIT_S : UNIT_S);
#pragma omp barrier /* line: barrier */
    }
}

/* One thread computes for as long as the other sleeps. */
KERNEL void sleeping(void)
{
    static volatile int is_awake;
#pragma omp parallel
    if (omp_get_thread_num() == 1) {
        nanosleep(&(struct timespec){.tv_nsec = (long)(30 * UNIT_S * 1e9)}, NULL);
        is_awake = 1;
    } else {
        while (!is_awake)
            work(UNIT_S / 100);
    }
}

KERNEL void prepare(void)
{
    work(30 * UNIT_S);
}

KERNEL void single(void)
{
#pragma omp parallel
    {
#pragma omp single
        work(30 * UNIT_S);
        work(UNIT_S);
    }
}

KERNEL void critical(void)
{
#pragma omp parallel
    for (int round = 0; round < ROUNDS; round++) {
#pragma omp barrier
        double start_s = now_s();
#pragma omp critical
        {
            waited_s[omp_get_thread_num()] += now_s() - start_s;
            work(2 * UNIT_S);
        }
    }
}

KERNEL void tasks(void)
{
#pragma omp parallel
#pragma omp single nowait
    for (int task = 0; task < 4 * ROUNDS; task++) {
#pragma omp task
        work(UNIT_S);
    }
}

/* The other thread takes the task, so the one that made it has nothing to do but wait. */
KERNEL void dependence(void)
{
    static volatile int started;
#pragma omp parallel
#pragma omp single nowait
    {
#pragma omp task depend(out : counter)
        {
            started = 1;
            work(20 * UNIT_S);
        }
        double start_s = now_s();
        while (!started)
            continue;
        work_s[omp_get_thread_num()] += now_s() - start_s;
#pragma omp taskwait depend(in : counter)
    }
}

KERNEL void atomics(void)
{
#pragma omp parallel for
    for (long i = 0; i < 60000000; i++) {
#pragma omp atomic /* line: atomic */
        counter += i;
    }
}

static int is(const char *name, const char *wanted)
{
    return strcmp(name, wanted) == 0;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    double start_s = now_s(), serial_s = 0, imbalance_s = 0;
    omp_set_num_threads(2);
    /* LLVM's runtime sets itself up in that call, which is serial work like any other. */
    double setup_s = now_s() - start_s;
    if (is(name, "serial")) {
        prepare();
        serial_s = work_s[0];
    }
    if (is(name, "steady") || is(name, "swapping"))
        unequal(3, is(name, "swapping"));
    else if (is(name, "balanced") || is(name, "serial"))
        unequal(1, 0);
    else
        (is(name, "inner")        ? inner
         : is(name, "sleeping")   ? sleeping
         : is(name, "single")     ? single
         : is(name, "critical")   ? critical
         : is(name, "dependence") ? dependence
         : is(name, "tasks")      ? tasks
                                  : atomics)();
    double elapsed_s = now_s() - start_s;
    for (int round = 0; round < ROUNDS; round++)
        imbalance_s += __builtin_fabs(rounds_s[round][0] - rounds_s[round][1]);
    printf("efficiency,imbalance_s,work_s,serial_s,lock_s,elapsed_s,setup_s\n%f,%f,%f,%f,%f,%f,%f\n",
           (setup_s + work_s[0] + work_s[1]) / 2 / elapsed_s, imbalance_s, work_s[0] + work_s[1] - serial_s,
           serial_s, waited_s[0] + waited_s[1], elapsed_s, setup_s);
    return 0;
}
