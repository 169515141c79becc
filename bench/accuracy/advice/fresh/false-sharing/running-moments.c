/* Two pthreads update the running mean and variance of their own probe, in records that share a line.
 * The fix gives each record its own line. */
#include "case.h"

#include <pthread.h>

enum {
    SAMPLES = 2000
};
struct moments {
    double count, mean, squares;
};
struct job {
    struct moments *moments;
    const double *samples;
};
struct moments adjacent[2] LINE_ALIGNED;
struct {
    struct moments moments LINE_ALIGNED;
} padded[2];
double probes[2][SAMPLES] LINE_ALIGNED;

void prepare(void)
{
    for (int i = 0; i < SAMPLES; i++) {
        probes[0][i] = i % 13;
        probes[1][i] = i % 29;
    }
}

static void *accumulate(void *argument)
{
    const struct job *job = argument;
    struct moments *m = job->moments;
    const double *samples = job->samples;
    for (int window = 0; window < 400; window++)
        for (int i = 0; i < SAMPLES; i++) {
            m->count += 1;
            double deviation = samples[i] - m->mean;
            m->mean += deviation / m->count;
            m->squares += deviation * (samples[i] - m->mean);
        }
    return NULL;
}

static void run(struct moments *first, struct moments *second)
{
    struct job jobs[2] = {{first, probes[0]}, {second, probes[1]}};
    pthread_t threads[2];
    for (int t = 0; t < 2; t++)
        pthread_create(&threads[t], NULL, accumulate, &jobs[t]);
    for (int t = 0; t < 2; t++)
        pthread_join(threads[t], NULL);
    keep(first->squares + second->squares);
}

void flawed(void)
{
    run(&adjacent[0], &adjacent[1]);
}

void fixed(void)
{
    run(&padded[0].moments, &padded[1].moments);
}
