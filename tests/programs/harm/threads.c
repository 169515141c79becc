/* What a program may do with threads and stacks. */
#include "scene.h"

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

static void *fill_stack(void *unused)
{
    volatile char most[9000];
    most[0] = 1;
    FOR_SECONDS (0.05) {
        void *volatile memory = malloc(1 << 20);
        free(memory);
        work(1000);
        usleep(0);
    }
    return most[0] ? unused : NULL;
}

static void smallest_stack(void)
{
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 16384);
    int error = pthread_create(&thread, &attributes, fill_stack, NULL);
    printf("%d\n", error ? error : pthread_join(thread, NULL));
}

static void *brief(void *number)
{
    work(2000);
    return number;
}

static void thousands(void)
{
    long sum = 0;
    for (long batch = 0; batch < 250; batch++) {
        pthread_t threads[8];
        for (long i = 0; i < 8; i++)
            pthread_create(&threads[i], NULL, brief, (void *)(batch + i));
        for (int i = 0; i < 8; i++) {
            void *result;
            pthread_join(threads[i], &result);
            sum += (long)result;
        }
    }
    printf("%ld\n", sum);
}

static sem_t ready;

static void clean_up(void *name)
{
    printf("cleaned up %s\n", (char *)name);
}

static void *be_cancelled(void *name)
{
    pthread_cleanup_push(clean_up, name);
    burn(0.01);
    if (strcmp(name, "computing") == 0)
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    sem_post(&ready);
    while (strcmp(name, "sleeping") == 0)
        sleep(100);
    while (strcmp(name, "computing") == 0)
        work(1 << 30);
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel(void)
{
    sem_init(&ready, 0, 0);
    for (int i = 0; i < 10; i++) {
        pthread_t thread;
        void *result;
        pthread_create(&thread, NULL, be_cancelled, i % 2 ? "sleeping" : "computing");
        sem_wait(&ready);
        usleep(2000);
        pthread_cancel(thread);
        pthread_join(thread, &result);
        printf("cancelled: %d\n", result == PTHREAD_CANCELED);
    }
}

static jmp_buf landing;

static int fall(int depth)
{
    work(100);
    if (depth == 0)
        longjmp(landing, 1);
    return depth > 0 ? fall(depth - 1) + 1 : 0;
}

static void jump(void)
{
    static int landings;
    while (landings < 5000)
        landings += setjmp(landing) ? 1 : fall(landings % 50);
    printf("%d\n", landings);
}

static ucontext_t scheduler, routines[4];
static unsigned turns;

static void routine(int number)
{
    for (;; swapcontext(&routines[number], &scheduler)) {
        work(5000);
        turns = turns * 31 + number;
    }
}

static void coroutines(void)
{
    static char stacks[4][2048];
    for (int i = 0; i < 4; i++) {
        getcontext(&routines[i]);
        routines[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof stacks[i]};
        if (i % 2)
            sigfillset(&routines[i].uc_sigmask);
        makecontext(&routines[i], (void (*)(void))routine, 1, i);
    }
    for (int i = 0; i < 5000; i++)
        swapcontext(&scheduler, &routines[i % 4]);
    printf("%u\n", turns);
}

static void burn_briefly(void)
{
    burn(0.05);
}

/* The coroutine's stack is part of the thread's, and ends at the guard page of another. */
static void guarded_coroutine(void)
{
    _Alignas(4096) char stacks[2][16384];
    mprotect(stacks[1], 4096, PROT_NONE);
    getcontext(routines);
    routines->uc_stack = (stack_t){.ss_sp = stacks[0], .ss_size = sizeof stacks[0]};
    routines->uc_link = &scheduler;
    makecontext(routines, burn_briefly, 0);
    swapcontext(&scheduler, routines);
    mprotect(stacks[1], 4096, PROT_READ | PROT_WRITE);
}

static void *outlive(void *first)
{
    pthread_join((pthread_t)first, NULL);
    burn(0.03);
    puts("the main thread has gone");
    return NULL;
}

static void main_leaves_first(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, outlive, (void *)pthread_self());
    burn(0.01);
    pthread_exit(NULL);
}

static void *run_for_ever(void *unused)
{
    burn(100);
    return unused;
}

static void exit_among_threads(void)
{
    pthread_t thread;
    for (int i = 0; i < 3; i++)
        pthread_create(&thread, NULL, run_for_ever, NULL);
    burn(0.02);
    puts("exiting");
    exit(3);
}

int main(int argc, char **argv)
{
    return play((struct scene[]){{"smallest-stack", smallest_stack},
                                 {"thousands", thousands},
                                 {"cancel", cancel},
                                 {"jump", jump},
                                 {"coroutines", coroutines},
                                 {"guarded-coroutine", guarded_coroutine},
                                 {"main-leaves-first", main_leaves_first},
                                 {"exit-among-threads", exit_among_threads},
                                 {0}},
                argv[argc > 1]);
}
