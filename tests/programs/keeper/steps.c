/* Does what its arguments say, one step after another. Built with -DWITH_MPI it also knows init, finalize,
 * abort, and "rank N", after which only that rank acts until "all". */
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

#define SEPARATE __attribute__((noinline, noclone))
#define PAGE_BYTES 4096
#define PATIENCE_S 60

static volatile double sink;
static int rank, acting_rank = -1;

static double now_s(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static inline __attribute__((always_inline)) void compute(void)
{
    for (int i = 0; i < 500000; i++)
        sink = sink * 0.5 + 1;
}

SEPARATE static void spin(char **words)
{
    for (double end_s = now_s(CLOCK_THREAD_CPUTIME_ID) + atof(words[0]);
         now_s(CLOCK_THREAD_CPUTIME_ID) < end_s;)
        compute();
}

/* Overwrites in place with a fixed width, so that a reader never finds the file empty. */
static void draw(const char *counter, double joules)
{
    static double total_j;
    total_j += joules;
    int file = open(counter, O_WRONLY);
    dprintf(file, "%015.0f\n", total_j * 1e6);
    close(file);
}

/* These two compute for a second of wall time, and advance an energy counter at 200 W and 50 W. */
#define DRAWING(name, watts)                                                    \
    SEPARATE static void name(char **words)                                     \
    {                                                                           \
        for (double last_s = now_s(CLOCK_MONOTONIC), left_s = 1; left_s > 0;) { \
            compute();                                                          \
            double step_s = now_s(CLOCK_MONOTONIC) - last_s;                    \
            draw(words[0], (watts) * (step_s < left_s ? step_s : left_s));      \
            last_s += step_s;                                                   \
            left_s -= step_s;                                                   \
        }                                                                       \
    }
DRAWING(hot, 200)
DRAWING(cool, 50)

/* One page fault for each page. Pages are given back far more often than the timer ticks, so that the ticks
 * cannot fall into step with madvise. */
#define TOUCHING(name)                                                                            \
    SEPARATE static void name(char **words)                                                       \
    {                                                                                             \
        size_t bytes = 1000 * PAGE_BYTES;                                                         \
        volatile char *pages = mmap(NULL, bytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); \
        madvise((void *)pages, bytes, MADV_NOHUGEPAGE);                                           \
        for (long i = 0, count = atol(words[0]); i < count; i++) {                                \
            pages[i % 1000 * PAGE_BYTES] = sizeof #name;                                          \
            for (int j = 0; j < 1000; j++)                                                        \
                sink = sink * 0.5 + 1;                                                            \
            if (i % 100 == 99)                                                                    \
                madvise((void *)&pages[(i - 99) % 1000 * PAGE_BYTES], bytes / 10, MADV_DONTNEED); \
        }                                                                                         \
    }
TOUCHING(touch)
TOUCHING(touch_too)

static void await(char **words)
{
    for (int i = 0; i < PATIENCE_S * 100; i++) {
        glob_t found = {0};
        glob(words[0], 0, NULL, &found);
        size_t count = found.gl_pathc;
        globfree(&found);
        if (count)
            return;
        usleep(10000);
    }
    exit(99);
}

static void spin_until(char **words)
{
    for (double end_s = now_s(CLOCK_MONOTONIC) + PATIENCE_S; access(words[0], F_OK) != 0; compute())
        if (now_s(CLOCK_MONOTONIC) > end_s)
            exit(99);
}

/* Takes all the memory or all the descriptors that the limits allow. */
static void exhaust(char **words)
{
    if (!strcmp(words[0], "descriptors")) {
        while (open("/dev/null", O_RDONLY) >= 0)
            ;
        return;
    }
    for (size_t bytes = (size_t)1 << 30; bytes >= PAGE_BYTES; bytes /= 2)
        while (mmap(NULL, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
            ;
}

/* A forked child computes for so long. */
static void fork_child(char **words)
{
    if (fork() == 0) {
        spin(words);
        exit(0);
    }
    wait(NULL);
}

static void set_variable(char **words)
{
    putenv(words[0]);
}

static void enter(char **words)
{
    if (chdir(words[0]) != 0)
        exit(96);
}

static void mark(char **words)
{
    char temporary[64];
    snprintf(temporary, sizeof temporary, ".mark%d", getpid());
    FILE *file = fopen(temporary, "w");
    if (!file || fprintf(file, "%d\n", getpid()) < 0 || fclose(file) || rename(temporary, words[0]))
        exit(98);
}

/* Closes every descriptor, puts one file on all those that spot may have had, and prints its offset later. */
static void reuse(char **words)
{
    closefrom(3);
    int file = open(words[0], O_RDONLY);
    for (int descriptor = 768; descriptor < 800; descriptor++)
        dup2(file, descriptor);
    spin((char *[]){"0.1"});
    printf("descriptor %d offset %ld next %d\n", file, (long)lseek(file, 0, SEEK_CUR), dup(file));
}

static void say(char **words)
{
    puts(words[0]);
    fflush(stdout);
}

static void nap(char **words)
{
    usleep((useconds_t)(atof(words[0]) * 1e6));
}

static void die(char **words)
{
    raise(atoi(words[0]));
}

static void quit(char **words)
{
    exit(atoi(words[0]));
}

/* As Go programs end. */
static void quit_raw(char **words)
{
    syscall(SYS_exit_group, atoi(words[0]));
}

static void shell(char **words)
{
    if (system(words[0]) != 0)
        exit(97);
}

static void replace(char **words)
{
    execv(words[0], words);
}

static const struct step {
    const char *name;
    void (*take)(char **words);
} steps[] = {{"spin", spin},
             {"raw-exit", quit_raw},
             {"hot", hot},
             {"cool", cool},
             {"touch", touch},
             {"touch_too", touch_too},
             {"await", await},
             {"mark", mark},
             {"reuse", reuse},
             {"say", say},
             {"nap", nap},
             {"raise", die},
             {"exit", quit},
             {"shell", shell},
             {"exec", replace},
             {"spin_until", spin_until},
             {"exhaust", exhaust},
             {"fork", fork_child},
             {"setenv", set_variable},
             {"cd", enter},
             {NULL, NULL}};

static void take_bare_step(const char *name)
{
    if (!strcmp(name, "all"))
        acting_rank = -1;
#ifdef WITH_MPI
    if (!strcmp(name, "init") && MPI_Init(NULL, NULL) == MPI_SUCCESS)
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (!strcmp(name, "barrier"))
        MPI_Barrier(MPI_COMM_WORLD);
    if (!strcmp(name, "finalize"))
        MPI_Finalize();
    if (!strcmp(name, "abort") && (acting_rank < 0 || acting_rank == rank))
        MPI_Abort(MPI_COMM_WORLD, 7);
#endif
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const struct step *step = steps;
        while (step->name && strcmp(step->name, argv[i]) != 0)
            step++;
        if (!strcmp(argv[i], "rank") && ++i < argc)
            acting_rank = atoi(argv[i]);
        else if (!step->name)
            take_bare_step(i < argc ? argv[i] : "");
        else if (++i < argc && (acting_rank < 0 || acting_rank == rank))
            step->take(argv + i);
    }
    return 0;
}
