/* Threads and a child process for a sanitizer to watch. Usage: sanitized [BUG], which one thread then
 * commits. */
#include "work.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *bug = "";
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint64_t total;

/* Volatile, so that the compiler neither sees the bugs nor removes them. */
static volatile int sink, eight = 8, largest = INT_MAX;
static char *volatile block;

// NOLINTBEGIN: the bugs are the point
static void overflow_heap(void)
{
    block = malloc(8);
    block[eight] = 1;
}

static void overflow_stack(void)
{
    char local[8] = {0};
    block = local;
    block[eight] = 1;
}

static void use_after_free(void)
{
    block = calloc(8, 1);
    free(block);
    sink = block[0];
}

static void leak(void)
{
    block = malloc(4000);
    block = NULL;
}

static void overflow_integer(void)
{
    sink = largest + eight;
}

static void use_uninitialized(void)
{
    block = malloc(8);
    if (block[3])
        sink = 1;
    free(block);
}

static void follow_null(void)
{
    block[eight] = 1;
}
// NOLINTEND

static void *write_first(void *written)
{
    sink = 1;
    atomic_store_explicit((atomic_int *)written, 1, memory_order_relaxed);
    return NULL;
}

/* A relaxed flag fixes the order of the writes without synchronizing them. */
static void race(void)
{
    atomic_int written = 0;
    pthread_t other;
    pthread_create(&other, NULL, write_first, &written);
    while (!atomic_load_explicit(&written, memory_order_relaxed))
        sched_yield();
    sink = 2;
    pthread_join(other, NULL);
}

static const struct {
    const char *name;
    void (*commit)(void);
} bugs[] = {
    {"heap-overflow", overflow_heap},
    {"stack-overflow", overflow_stack},
    {"use-after-free", use_after_free},
    {"leak", leak},
    {"integer-overflow", overflow_integer},
    {"uninitialized", use_uninitialized},
    {"null", follow_null},
    {"race", race},
};

static void *run(void *argument)
{
    int number = *(int *)argument;
    for (int turn = 0; turn < 40; turn++) {
        uint64_t *result = malloc(sizeof *result * (turn + 1));
        result[turn] = work(number * 100 + turn, 100);
        pthread_mutex_lock(&lock);
        total += result[turn];
        pthread_mutex_unlock(&lock);
        free(result);
        for (size_t i = 0; number == 0 && turn == 30 && i < sizeof bugs / sizeof *bugs; i++)
            if (strcmp(bug, bugs[i].name) == 0)
                bugs[i].commit();
    }
    return NULL;
}

static int status_of_child(void)
{
    int status = 0;
    pid_t child = fork();
    if (child == 0)
        _exit((int)(work(1, 2000) % 100));
    waitpid(child, &status, 0);
    return status;
}

int main(int argc, char **argv)
{
    if (argc > 1)
        bug = argv[1];
    for (int wave = 0; wave < 2; wave++) {
        pthread_t threads[THREADS];
        int numbers[THREADS];
        for (int i = 0; i < THREADS; i++) {
            numbers[i] = (1 - wave) * THREADS + i;
            pthread_create(&threads[i], NULL, run, &numbers[i]);
        }
        for (int i = 0; i < THREADS; i++)
            pthread_join(threads[i], NULL);
    }
    printf("total %" PRIu64 ", child %d\n", total, status_of_child());
    /* A sanitizer that finds a leak leaves without flushing. */
    fflush(stdout);
    return 0;
}
