/* For building with a sanitizer: threads that allocate and lock while signals come, and a bug if one is
 * named. */
#include "scene.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/time.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static long total;
static atomic_int alarms;

/* Many programs have one, so spot cannot rely on defining it. */
const char *__asan_default_options(void)
{
    return "symbolize=0";
}

static void count_alarm(int number)
{
    alarms += number == SIGALRM;
}

static void *add_up(void *is_careful)
{
    FOR_SECONDS (0.04) {
        long *cells = calloc(1000, sizeof *cells);
        if (is_careful)
            pthread_mutex_lock(&lock);
        total += cells[999];
        if (is_careful)
            pthread_mutex_unlock(&lock);
        free(cells);
    }
    return NULL;
}

static void run_threads(void *is_careful)
{
    pthread_t other;
    struct sigaction before;
    signal(SIGALRM, count_alarm);
    sigaction(SIGALRM, NULL, &before);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
    pthread_create(&other, NULL, add_up, is_careful);
    add_up(is_careful);
    pthread_join(other, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    printf("%ld, handler %d, alarms %d\n", total, before.sa_handler == count_alarm, alarms > 0);
}

static void clean(void)
{
    run_threads(&lock);
}

static void *use_plugin(void *unused)
{
    ((void (*)(void))dlsym(dlopen("./storage.so", RTLD_NOW), "touch"))();
    return unused;
}

/* LeakSanitizer excuses what the loader allocates, and knows that by malloc's caller. */
static void load_storage(void)
{
    pthread_t other;
    use_plugin(NULL);
    pthread_create(&other, NULL, use_plugin, NULL);
    pthread_join(other, NULL);
}

static void race(void)
{
    run_threads(NULL);
}

static void *volatile block;

static void *lose_block(void *unused)
{
    block = malloc(100000);
    burn(0.02);
    block = unused;
    return unused;
}

static void leak(void)
{
    pthread_t other;
    pthread_create(&other, NULL, lose_block, NULL);
    pthread_join(other, NULL);
}

static void read_unset(void)
{
    block = malloc(1);
    if (*(volatile char *)block) // NOLINT(clang-analyzer-core.uninitialized.Branch): the bug
        puts("set");
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"clean", clean},
                                 {"load-storage", load_storage},
                                 {"race", race},
                                 {"leak", leak},
                                 {"read-unset", read_unset},
                                 {0}},
                argv[argc > 1]);
}
