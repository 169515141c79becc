/* The C half of cgo.go. It calls back into Go, now and then from a thread that Go did not start. */
#include "work.h"

#include <pthread.h>

uint64_t mixInGo(uint64_t seed, int steps);

struct job {
    uint64_t seed;
    int steps;
};

static void *run(void *argument)
{
    struct job *job = argument;
    job->seed = mixInGo(work(job->seed, job->steps / 2 / WORK_CELLS), job->steps / 2);
    return NULL;
}

uint64_t work_in_c(uint64_t seed, int steps)
{
    struct job job = {seed, steps};
    pthread_t thread;
    if (seed % 8 == 1 && pthread_create(&thread, NULL, run, &job) == 0)
        pthread_join(thread, NULL);
    else
        run(&job);
    return job.seed;
}
