#include "libcollect/state/parts.h"
#include "wrappers/mpi/tally.h"

/* Timing this many costs about 50 ms. */
#define TIMED_POLLS 1000000

/* Timing polls that are further apart than this costs under 1 %. */
#define SAMPLED_SPACING_NS 5000

/* Ticks follow CPU time, so they would miss the waits of a thread that gives its core away as it polls. */
#define LEAST_CPU_SHARE 0.75

/* One tick must not decide how the next one is used, or the estimate would be biased. */
#define REVIEW_PERIOD_NS 64000000

static void review(const struct thread *thread, struct polls *polls)
{
    uint64_t now_ns = clock_ns(), cpu_ns = thread_cpu_ns(thread), period_ns = now_ns - polls->reviewed_ns;
    polls->are_sampled = polls->count > TIMED_POLLS &&
                         (polls->count - polls->reviewed_count) * SAMPLED_SPACING_NS > period_ns &&
                         (double)(cpu_ns - polls->reviewed_cpu_ns) > LEAST_CPU_SHARE * (double)period_ns;
    polls->reviewed_count = polls->count;
    polls->reviewed_ns = now_ns;
    polls->reviewed_cpu_ns = cpu_ns;
}

static void take_sample(struct thread *thread, const struct sample *sample)
{
    if (!thread->mpi || !thread->mpi->polls.count)
        return;
    struct polls *polls = &thread->mpi->polls;
    if (thread->is_untimed && thread->activity == ACTIVITY_MPI) {
        uint64_t *activity_ns = thread->row->activity_ns;
        uint64_t moved_ns =
            sample->cpu_ns < activity_ns[ACTIVITY_WORK] ? sample->cpu_ns : activity_ns[ACTIVITY_WORK];
        activity_ns[ACTIVITY_WORK] -= moved_ns;
        activity_ns[ACTIVITY_MPI] += moved_ns;
        polls->found_ns += moved_ns;
    }
    if (clock_ns() - polls->reviewed_ns >= REVIEW_PERIOD_NS)
        review(thread, polls);
}

/* A state that is taken over, or inherited through fork, starts with timed polls again. */
static void start_thread(struct thread *thread)
{
    if (thread->mpi)
        thread->mpi->polls = (struct polls){0};
}

static const struct collector_part polls_part = {.start_thread = start_thread, .sample = take_sample};
REGISTER(collector_parts, polls_part);
