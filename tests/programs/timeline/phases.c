/* Goes through the phases that its arguments name, each followed by its length in seconds of wall time.
 * For each it prints "RANK NAME START END FLOPS", with times since 1970.
 *
 *     flops, integers   computing, with and without floating point
 *     sleep, text       one long sleep; formatted output
 *     grow              fills GROWN_BYTES, and keeps them
 *     late              rank 0 computes while the others wait in MPI_Barrier
 *     team              all OpenMP threads compute
 *     many              computing in 256 functions, each called from two places
 *     crowded           naps and gives way in turn, beside a thread that computes on the same CPU
 *     killed            a sleep that SIGKILL ends
 *     paused            computing while recording is paused */
#include <dlfcn.h>
#include <omp.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define APART __attribute__((noinline, noipa))
#define TRIPS 100000
#define GROWN_BYTES (96 << 20)

static int rank;
static volatile double real_sink = 1;
static volatile unsigned whole_sink = 1;

static long long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

APART static long long flops(long long end_ns)
{
    long long count = 0;
    for (; now_ns() < end_ns; count += 2 * TRIPS) {
        double x = real_sink;
        for (int i = 0; i < TRIPS; i++)
            x = x * 0.999 + 1.5;
        real_sink = x;
    }
    return count;
}

static inline __attribute__((always_inline)) void scramble(int trips)
{
    unsigned x = whole_sink;
    for (int i = 0; i < trips; i++)
        x = x * 1664525 + (x >> 7);
    whole_sink = x;
}

APART static void integers(long long end_ns)
{
    while (now_ns() < end_ns)
        scramble(TRIPS);
}

APART static void text(long long end_ns)
{
    FILE *file = fopen("text.out", "w");
    for (; file && now_ns() < end_ns; rewind(file))
        for (long i = 0; i < 1000; i++)
            fprintf(file, "%ld %20lx %lo\n", i, i * i, i);
}

#define FOUR(m, n) m(n##0) m(n##1) m(n##2) m(n##3)
#define SIXTEEN(m, n) FOUR(m, n##0) FOUR(m, n##1) FOUR(m, n##2) FOUR(m, n##3)
#define SIXTY_FOUR(m, n) SIXTEEN(m, n##0) SIXTEEN(m, n##1) SIXTEEN(m, n##2) SIXTEEN(m, n##3)
#define ALL(m) SIXTY_FOUR(m, 0) SIXTY_FOUR(m, 1) SIXTY_FOUR(m, 2) SIXTY_FOUR(m, 3)
#define DEFINE(n)                           \
    APART static void one_of_many_##n(void) \
    {                                       \
        scramble(TRIPS / 100);              \
    }
#define CALL(n) one_of_many_##n();
ALL(DEFINE)

APART static void many(long long end_ns)
{
    while (now_ns() < end_ns) {
        ALL(CALL)
        ALL(CALL)
    }
}

static void sleep_until(long long end_ns)
{
    struct timespec end = {end_ns / 1000000000, end_ns % 1000000000};
    clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &end, NULL);
}

static void crowded(long long end_ns)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
#pragma omp parallel num_threads(2)
    {
        sched_setaffinity(0, sizeof one, &one);
        integers(omp_get_thread_num() ? end_ns : 0);
        while (now_ns() < end_ns) {
            sched_yield();
            sleep_until(now_ns() + 500000);
        }
    }
}

static void sleep_until_killed(long long end_ns)
{
    timer_t timer;
    timer_create(CLOCK_REALTIME, &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL},
                 &timer);
    timer_settime(timer, TIMER_ABSTIME,
                  &(struct itimerspec){.it_value = {end_ns / 1000000000, end_ns % 1000000000}}, NULL);
    sleep_until(2 * end_ns);
}

static void call_spot(const char *name)
{
    void (*function)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, name);
    function();
}

static long long go_through(const char *name, long long end_ns)
{
    static char *volatile grown;
    long long count = 0;
    if (!strcmp(name, "flops")) {
        count = flops(end_ns);
    } else if (!strcmp(name, "integers")) {
        integers(end_ns);
    } else if (!strcmp(name, "sleep")) {
        sleep_until(end_ns);
    } else if (!strcmp(name, "text")) {
        text(end_ns);
    } else if (!strcmp(name, "grow")) {
        grown = memset(malloc(GROWN_BYTES), 1, GROWN_BYTES);
    } else if (!strcmp(name, "late")) {
        integers(rank ? 0 : end_ns);
#ifdef WITH_MPI
        MPI_Barrier(MPI_COMM_WORLD);
#endif
    } else if (!strcmp(name, "team")) {
#pragma omp parallel
        many(end_ns);
    } else if (!strcmp(name, "many")) {
        many(end_ns);
    } else if (!strcmp(name, "crowded")) {
        crowded(end_ns);
    } else if (!strcmp(name, "killed")) {
        sleep_until_killed(end_ns);
    } else if (!strcmp(name, "paused")) {
        call_spot("spot_pause");
        integers(end_ns);
        call_spot("spot_resume");
    } else {
        exit(2);
    }
    return count;
}

int main(int argc, char **argv)
{
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#endif
    for (int i = 1; i + 1 < argc; i += 2) {
        long long start_ns = now_ns(),
                  count = go_through(argv[i], start_ns + (long long)(atof(argv[i + 1]) * 1e9));
        printf("%d %s %lld %lld %lld\n", rank, argv[i], start_ns, now_ns(), count);
    }
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
