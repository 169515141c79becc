#include "roofs/crew.h"

#include "gauges/arch/kernels.h"

#include <math.h>
#include <stdatomic.h>
#include <time.h>

struct crew_member {
    struct crew *crew;
    unsigned number;
    GThread *thread;
    double start_s, end_s, cpu_s;
};

/* Members spin between jobs: waking hundreds of threads would take longer than a job, and on a busy machine
 * threads that yield never run at the same moment. */
struct crew {
    hwloc_topology_t topology;
    const GPtrArray *cpus;
    struct crew_member *members;
    crew_job job; /* NULL tells them to leave */
    void *data;
    atomic_uint round, finished;
    atomic_bool unpinned;
};

static double read_s(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void pin(struct crew *crew, unsigned number)
{
    hwloc_obj_t cpu = crew->cpus->pdata[number];
    if (hwloc_set_cpubind(crew->topology, cpu->cpuset, HWLOC_CPUBIND_THREAD) != 0)
        crew->unpinned = true;
}

static void do_job(struct crew_member *member)
{
    double cpu_s = read_s(CLOCK_THREAD_CPUTIME_ID);
    member->start_s = read_s(CLOCK_MONOTONIC);
    member->crew->job(member->number, member->crew->data);
    member->end_s = read_s(CLOCK_MONOTONIC);
    member->cpu_s = read_s(CLOCK_THREAD_CPUTIME_ID) - cpu_s;
    member->crew->finished++;
}

static void *serve(void *argument)
{
    struct crew_member *member = argument;
    pin(member->crew, member->number);
    for (unsigned round = 0;; round++) {
        while (member->crew->round == round)
            kernels_relax();
        if (!member->crew->job)
            return NULL;
        do_job(member);
    }
}

struct crew *crew_create(hwloc_topology_t topology, const GPtrArray *cpus, GError **error)
{
    struct crew *crew = g_new0(struct crew, 1);
    crew->topology = topology;
    crew->cpus = cpus;
    crew->members = g_new0(struct crew_member, cpus->len);
    for (unsigned i = 0; i < cpus->len; i++) {
        struct crew_member *member = &crew->members[i];
        *member = (struct crew_member){.crew = crew, .number = i};
        if (i > 0 && !(member->thread = g_thread_try_new("spot-roofs", serve, member, error))) {
            crew_destroy(crew);
            return NULL;
        }
    }
    pin(crew, 0);
    return crew;
}

void crew_destroy(struct crew *crew)
{
    crew->job = NULL;
    crew->round++;
    for (unsigned i = 0; i < crew->cpus->len; i++)
        if (crew->members[i].thread)
            g_thread_join(crew->members[i].thread);
    g_free(crew->members);
    g_free(crew);
}

struct crew_time crew_run(struct crew *crew, crew_job job, void *data)
{
    crew->job = job;
    crew->data = data;
    crew->finished = 0;
    crew->round++;
    do_job(&crew->members[0]);
    while (crew->finished < crew->cpus->len)
        kernels_relax();
    double start_s = INFINITY, end_s = 0, busiest_s = 0;
    for (unsigned i = 0; i < crew->cpus->len; i++) {
        start_s = fmin(start_s, crew->members[i].start_s);
        end_s = fmax(end_s, crew->members[i].end_s);
        busiest_s = fmax(busiest_s, crew->members[i].cpu_s);
    }
    return (struct crew_time){end_s - start_s, busiest_s};
}

bool crew_is_pinned(const struct crew *crew)
{
    return !crew->unpinned;
}
