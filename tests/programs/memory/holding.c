/* Programs whose memory is known by construction. The first argument names one. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB ((size_t)1 << 20)

static char table[16 * MIB], unused_table[512 * MIB];
static void *volatile escape;

static void *touch(void *memory, size_t bytes)
{
    escape = memory;
    for (size_t at = 0; at < bytes; at += 1024)
        ((volatile char *)memory)[at] = 1;
    return memory;
}

static double seconds_of(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec + now.tv_nsec / 1e9;
}

static void compute(double seconds)
{
    for (double end = seconds_of(CLOCK_THREAD_CPUTIME_ID) + seconds;
         seconds_of(CLOCK_THREAD_CPUTIME_ID) < end;)
        for (volatile int i = 0; i < 10000; i++)
            ;
}

__attribute__((noinline)) static void use_scratch(size_t bytes)
{
    char *scratch = malloc(bytes);
    free(touch(scratch, bytes));
    escape = NULL;
}

__attribute__((noinline)) static void use_stack(void)
{
    char local[4 * MIB];
    touch(local, sizeof local);
}

struct node {
    struct node *next;
    char payload[96];
};

static void phases(void)
{
    char *reserved = malloc(2048 * MIB);
    escape = reserved;
    free(reserved);
    use_scratch(40 * MIB);
    use_scratch(36 * MIB);
    touch(table, sizeof table);
    escape = unused_table;
    use_stack();
    char *grid = malloc(48 * MIB);
    touch(grid, 48 * MIB);
    char *sparse = calloc(1024, MIB);
    touch(sparse, 8 * MIB);
    struct node *list = NULL;
    for (int i = 0; i < 300000; i++) {
        struct node *node = malloc(sizeof *node);
        node->next = list;
        escape = list = node;
    }
    free(grid);
    char *late = malloc(34 * MIB);
    touch(late, 34 * MIB);
}

static void moves(void)
{
    char *log = NULL;
    for (size_t bytes = 1024; bytes <= 32 * MIB; bytes += 1024) {
        log = realloc(log, bytes);
        touch(log + bytes - 1024, 1024);
    }
    volatile size_t too_much = (size_t)1 << 62;
    if (realloc(log, too_much))
        abort();
    char *holed = mmap(NULL, 24 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    touch(holed, 24 * MIB);
    munmap(holed + 4 * MIB, 8 * MIB);
    munmap(holed + 20 * MIB, 4 * MIB);
    char *first = mmap(NULL, 4 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char *wider = mremap(touch(first, 4 * MIB), 4 * MIB, 40 * MIB, MREMAP_MAYMOVE);
    touch(wider, 40 * MIB);
}

/* More than can be named. */
static void rows(void)
{
    static char *matrix[40000];
    for (int i = 0; i < 40000; i++) {
        matrix[i] = malloc(3000);
        touch(matrix[i], 3000);
    }
}

#define THREADS 4
#define PARCELS 200
static char *parcels[THREADS][PARCELS];
static pthread_barrier_t barrier;

static void *trade(void *argument)
{
    size_t own = (size_t)argument;
    for (int round = 0; round < 3; round++) {
        for (int i = 0; i < PARCELS; i++) {
            parcels[own][i] = malloc(50000);
            touch(parcels[own][i], 50000);
        }
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < PARCELS; i++)
            free(parcels[(own + 1) % THREADS][i]);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&ids[i], NULL, trade, (void *)i);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

static void hog(void)
{
    char *hoard = malloc(1024 * MIB);
    touch(hoard, 128 * MIB);
    compute(0.1);
}

static void killed(void)
{
    hog();
    raise(SIGKILL);
}

/* Grows when it is told to, and then waits to be killed. */
static void waiting(void)
{
    while (access("grow", F_OK) != 0)
        usleep(10000);
    hog();
    pause();
}

/* Likewise, but by too little for a checkpoint while there is memory to spare. */
static void creeping(void)
{
    char *base = malloc(40 * MIB);
    touch(base, 40 * MIB);
    while (access("grow", F_OK) != 0)
        usleep(10000);
    char *straw = malloc(8 * MIB);
    touch(straw, 8 * MIB);
    unlink("grow");
    pause();
}

static void arena(void)
{
    size_t bytes = (size_t)1 << 40;
    char *arena =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (arena == MAP_FAILED)
        exit(77);
    touch(arena, 40 * MIB);
    touch(arena + bytes - 24 * MIB, 24 * MIB);
}

static void populated(void)
{
    char *filled =
        mmap(NULL, 64 * MIB, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    escape = filled;
    raise(SIGKILL);
}

static void only_read(void)
{
    char *written = malloc(40 * MIB);
    touch(written, 40 * MIB);
    char *zeros = calloc(128, MIB);
    escape = zeros;
    for (size_t at = 0; at < 128 * MIB; at += 4096)
        (void)((volatile char *)escape)[at];
    /* A release makes spot look. */
    use_scratch(8 * MIB);
    raise(SIGKILL);
}

#define APPENDS 300000

static void *append(void *unused)
{
    double *list = NULL;
    for (size_t count = 1; count <= APPENDS; count++) {
        list = realloc(list, count * sizeof *list);
        list[count - 1] = 1;
    }
    escape = list;
    return unused;
}

static void appends(void)
{
    pthread_t ids[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        pthread_create(&ids[i], NULL, append, NULL);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

/* What a step does follows the clock, so that the load of the machine changes nothing. */
static void run_steps(void (*step)(int))
{
    double start = seconds_of(CLOCK_MONOTONIC);
    for (int i = 0; i < 200; i++) {
        while (seconds_of(CLOCK_MONOTONIC) < start + i * 0.01)
            usleep(1000);
        step(i);
    }
}

static void leaking_step(int step)
{
    (void)step;
    char *lost = malloc(200000);
    touch(lost, 200000);
    for (int i = 0; i < 1000; i++) {
        char *crumb = malloc(100);
        touch(crumb, 100);
    }
    for (int i = 0; i < 20000; i++)
        free(escape = malloc(1000));
    use_scratch(MIB);
}

static void steady_step(int step)
{
    static char *vector, *ring[20];
    if (step < 100)
        touch(malloc(200000), 200000);
    if (step == 0 || step == 120)
        vector = touch(realloc(vector, (1 + step / 8) * MIB), (1 + step / 8) * MIB);
    free(ring[step % 20]);
    ring[step % 20] = touch(malloc(500000), 500000);
}

static void hidden_step(int step)
{
    (void)step;
    for (int i = 0; i < 2000; i++) {
        if (i % 200 == 0) {
            char *kept = malloc(8000);
            touch(kept, 8000);
        }
        free(escape = malloc(8000));
    }
}

static void hidden(void)
{
    run_steps(hidden_step);
}

static void leaking(void)
{
    run_steps(leaking_step);
}

static void steady(void)
{
    run_steps(steady_step);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = {{"phases", phases},   {"moves", moves},         {"rows", rows},
                    {"threads", threads}, {"killed", killed},       {"waiting", waiting},
                    {"leaking", leaking}, {"steady", steady},       {"hidden", hidden},
                    {"arena", arena},     {"populated", populated}, {"only_read", only_read},
                    {"appends", appends}, {"creeping", creeping}};
    for (size_t i = 0; count == 2 && i < sizeof programs / sizeof *programs; i++)
        if (strcmp(words[1], programs[i].name) == 0) {
            programs[i].run();
            return 0;
        }
    return 2;
}
