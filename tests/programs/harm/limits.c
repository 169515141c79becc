/* Programs that need all that their limits allow. */
#include "scene.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define MEBIBYTE (1L << 20)

static void *work_and_wait(void *barrier)
{
    burn(0.004);
    pthread_barrier_wait(barrier);
    return NULL;
}

static void many_threads(void)
{
    enum {
        THREADS = 64
    };
    pthread_t threads[THREADS];
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work_and_wait, &barrier) != 0)
            exit(1);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    puts("all ran");
}

static void take_all_memory(void)
{
    static void *volatile block;
    long mebibytes = 0;
    puts("taking");
    burn(0.05);
    while ((block = malloc(MEBIBYTE)))
        mebibytes++;
    printf("%ld\n", mebibytes);
    burn(0.1);
}

static void *work_and_pause(void *barrier)
{
    work_and_wait(barrier);
    pause();
    return NULL;
}

static void lower_own_limit(void)
{
    enum {
        SLEEPERS = 8
    };
    pthread_t sleeper;
    pthread_attr_t small;
    static pthread_barrier_t barrier;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 65536);
    pthread_barrier_init(&barrier, NULL, SLEEPERS + 1);
    for (int i = 0; i < SLEEPERS; i++)
        pthread_create(&sleeper, &small, work_and_pause, &barrier);
    pthread_barrier_wait(&barrier);
    burn(0.05);
    setrlimit(RLIMIT_AS, &(struct rlimit){100 * MEBIBYTE, RLIM_INFINITY});
    /* spot does not see this call. */
    printf("the heap grows: %d\n", (long)sbrk(75 * MEBIBYTE) != -1);
    burn(0.05);
}

static int is_resident(void *page)
{
    unsigned char state = 0;
    mincore(page, 1, &state);
    return state & 1;
}

static void *map(size_t bytes)
{
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

static void lock_memory(void)
{
    void *before = map(1);
    if (mlockall(MCL_CURRENT | MCL_FUTURE) < 0) {
        puts("refused");
        return;
    }
    burn(0.05);
    void *after = map(3 * MEBIBYTE);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("resident: %d %d, under 30 MB: %d\n", is_resident(before), is_resident(after),
           usage.ru_maxrss < 30000);
}

static void connect_all_descriptors(void)
{
    int sockets = 0;
    burn(0.02);
    while (socket(AF_UNIX, SOCK_STREAM, 0) >= 0)
        sockets++;
    printf("%d sockets\n", sockets);
}

static void fail_otherwise(void)
{
    setrlimit(RLIMIT_AS, &(struct rlimit){8192 * MEBIBYTE, RLIM_INFINITY});
    printf("%p %p\n", mmap(NULL, MEBIBYTE, PROT_READ, MAP_PRIVATE, -1, 0), map(16384 * MEBIBYTE));
    volatile double total = 0;
    for (int i = 0; i < 1000000; i++)
        total += 0.5;
}

static void open_all_descriptors(void)
{
    int files = 0;
    burn(0.02);
    while (open("/dev/null", O_RDONLY) >= 0)
        files++;
    printf("%d files\n", files);
}

__attribute__((noinline)) static void descend(int depth)
{
    if (depth)
        descend(depth - 1);
    else
        for (int i = 0; i < 3000; i++)
            usleep(1);
    work(1);
}

static void sleep_deep_down(void)
{
    descend(15000);
}

static void compute(void)
{
    burn(0.3);
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"many-threads", many_threads},
                                 {"take-all-memory", take_all_memory},
                                 {"lower-own-limit", lower_own_limit},
                                 {"lock-memory", lock_memory},
                                 {"open-all-descriptors", open_all_descriptors},
                                 {"connect-all-descriptors", connect_all_descriptors},
                                 {"fail-otherwise", fail_otherwise},
                                 {"sleep-deep-down", sleep_deep_down},
                                 {"compute", compute},
                                 {0}},
                argv[argc > 1]);
}
