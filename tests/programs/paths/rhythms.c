/* Divides its CPU time between early() and late() in a rhythm that tick-driven samples find hard, and prints
 * the CPU seconds of the two and of the process.
 *
 * Usage: rhythms KIND ROUNDS EARLY_MS LATE_MS [PERIOD_MS] */
#define _GNU_SOURCE
#include "work.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static double early_s, late_s, early_ms, late_ms, period_ms, steps_per_ms;
static int rounds;

#define PART(name)                                              \
    SEPARATE static void name(void)                             \
    {                                                           \
        double start_s = seconds(CLOCK_THREAD_CPUTIME_ID);      \
        spin((long)(name##_ms * steps_per_ms));                 \
        name##_s += seconds(CLOCK_THREAD_CPUTIME_ID) - start_s; \
    }
PART(early)
PART(late)

static void *run_late(void *unused)
{
    late();
    return unused;
}

static struct timespec moment(double start_s, int round)
{
    double at_s = start_s + round * period_ms / 1e3;
    return (struct timespec){(time_t)at_s, (long)((at_s - (double)(time_t)at_s) * 1e9)};
}

SEPARATE static void poll_clock(double until_s)
{
    while (seconds(CLOCK_MONOTONIC) < until_s) {
    }
}

SEPARATE static void poll_early(void)
{
    poll_clock(seconds(CLOCK_MONOTONIC) + early_ms / 1e3);
    STAY();
}

SEPARATE static void poll_late(void)
{
    poll_clock(seconds(CLOCK_MONOTONIC) + late_ms / 1e3);
    STAY();
}

static void calibrate(void)
{
    double start_s = seconds(CLOCK_THREAD_CPUTIME_ID);
    spin(5000000);
    steps_per_ms = 5000 / (seconds(CLOCK_THREAD_CPUTIME_ID) - start_s);
}

static void play(const char *kind, double start_s, int round)
{
    struct timespec next = moment(start_s, round);
    pthread_t thread;
    if (strcmp(kind, "deadlines") == 0) {
        poll_early();
        poll_late();
        return;
    }
    if (strcmp(kind, "paced") == 0)
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    else if (strcmp(kind, "paced-unseen") == 0)
        syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, TIMER_ABSTIME, &next, NULL);
    else if (strcmp(kind, "polling") == 0)
        poll_clock(start_s + round * period_ms / 1e3);
    else if (strcmp(kind, "dozing") == 0)
        usleep((useconds_t)(drand48() * period_ms * 1e3));
    early();
    if (strcmp(kind, "threads") == 0 || strcmp(kind, "hidden") == 0) {
        void *library = kind[0] == 'h' ? dlopen("libc.so.6", RTLD_NOW) : RTLD_DEFAULT;
        __typeof__(pthread_create) *create = (__typeof__(create))dlsym(library, "pthread_create");
        create(&thread, NULL, run_late, NULL);
        pthread_join(thread, NULL);
    } else {
        late();
    }
}

int main(int argc, char **argv)
{
    rounds = atoi(argv[2]);
    early_ms = atof(argv[3]);
    late_ms = atof(argv[4]);
    period_ms = argc > 5 ? atof(argv[5]) : 0;
    calibrate();
    double start_s = seconds(CLOCK_MONOTONIC);
    for (int round = 0; round < rounds; round++)
        play(argv[1], start_s, round);
    printf("%f %f %f\n", early_s, late_s, seconds(CLOCK_PROCESS_CPUTIME_ID));
}
