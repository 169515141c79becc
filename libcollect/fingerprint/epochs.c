/* Total count = count in windows x CPU time / native time of the windows, worked out for each epoch of at
 * most a second, so that a change in the density of windows biases nothing. */
#include "libcollect/fingerprint/schedule.h"
#include "libcollect/fingerprint/state.h"
#include "libcollect/recording.h"
#include "libcollect/sampler/sampler.h"
#include "libcollect/settings.h"

#define SHORTEST_EPOCH_NS 200000000
#define LONGEST_EPOCH_NS 1000000000

/* The estimate of counting's cost is rough, so it may explain no more of a window than this. */
#define MAX_CORRECTION 0.5

/* Leaving translated code for a call of MPI or OpenMP, and coming back. */
#define RETURN_COST_NS 13

/* A window with less native time than this says too little about rates. */
#define LEAST_WINDOW_NS 20000

void epochs_account(struct fingerprint *fingerprint)
{
    uint64_t cpu_ns = sampler_cpu_ns(fingerprint->thread);
    if (cpu_ns <= fingerprint->accounted_cpu_ns)
        return;
    uint64_t spent_ns = cpu_ns - fingerprint->accounted_cpu_ns;
    fingerprint->accounted_cpu_ns = cpu_ns;
    if (!recording_now())
        return;

    const struct translator *current = fingerprint->current;
    struct epoch *epoch = &fingerprint->epoch;
    uint64_t work_ns = fingerprint->thread->activity == ACTIVITY_WORK ? spent_ns : 0;
    if (current && current->traces) {
        fingerprint->row->trace_ns += spent_ns;
        if (settings.mode == MODE_FULL)
            *(fingerprint->is_in_gap ? &fingerprint->row->uncovered_ns : &fingerprint->row->covered_ns) +=
                work_ns;
        return;
    }
    epoch->total_ns += spent_ns;
    epoch->work_ns += work_ns;
    if (current) {
        epoch->window_ns += spent_ns;
        epoch->lost_ns += fingerprint->is_in_gap ? work_ns : 0;
        fingerprint->row->count_ns += spent_ns;
    }
}

static bool has_window(const struct epoch *epoch)
{
    return epoch->window_ns > epoch->dispatch_ns + LEAST_WINDOW_NS;
}

bool epochs_are_due(const struct fingerprint *fingerprint)
{
    uint64_t age_ns = schedule_age_ns();
    uint64_t length_ns = age_ns / 4 < SHORTEST_EPOCH_NS ? SHORTEST_EPOCH_NS : age_ns / 4;
    if (length_ns > LONGEST_EPOCH_NS)
        length_ns = LONGEST_EPOCH_NS;
    return age_ns - fingerprint->booked_age_ns >= length_ns &&
           (settings.mode != MODE_SAMPLE || has_window(&fingerprint->epoch));
}

static double scale_of_epoch(struct fingerprint *fingerprint)
{
    const struct epoch *epoch = &fingerprint->epoch;
    double counting_ns = (double)(epoch->window_ns - epoch->dispatch_ns);
    double cost_ns =
        (double)(counts_cost_ns(&fingerprint->counter->blocks) + epoch->returns * RETURN_COST_NS);
    if (cost_ns > MAX_CORRECTION * counting_ns)
        cost_ns = MAX_CORRECTION * counting_ns;
    fingerprint->count_cost = (cost_ns + (double)epoch->dispatch_ns) / (double)epoch->window_ns;
    return 1 + (double)(epoch->total_ns - epoch->window_ns) / (counting_ns - cost_ns);
}

/* The work that is like that in the windows' gaps. */
static uint64_t lost_work_ns(const struct epoch *epoch)
{
    return epoch->lost_ns ? (unsigned __int128)epoch->work_ns * epoch->lost_ns / epoch->window_ns : 0;
}

struct booking epochs_booking(const struct translator *translator)
{
    const struct epoch *epoch = &translator->owner->epoch;
    bool is_exact = translator->traces || settings.mode != MODE_SAMPLE || !has_window(epoch);
    return (struct booking){translator->owner->thread,
                            is_exact ? 1 : (double)epoch->total_ns / (double)epoch->window_ns,
                            translator->traces ? translator->owner->trace_weight : 0, false,
                            translator->owner->looks.is_skimming};
}

void epochs_book_trace(struct translator *tracer)
{
    struct booking booking = epochs_booking(tracer);
    counts_book(&tracer->blocks, &booking);
}

void epochs_book(struct fingerprint *fingerprint, bool is_last)
{
    bool may_wait = !is_last && settings.mode != MODE_SAMPLE;
    struct epoch *epoch = &fingerprint->epoch;
    bool is_covered =
        fingerprint->counter && (settings.mode != MODE_SAMPLE ? epoch->window_ns > 0 : has_window(epoch));
    if (fingerprint->counter) {
        double scale = is_covered && settings.mode == MODE_SAMPLE ? scale_of_epoch(fingerprint) : 1;
        counts_book(&fingerprint->counter->blocks,
                    &(struct booking){fingerprint->thread, scale, 0, may_wait, false});
    }
    if (fingerprint->tracer)
        counts_book(&fingerprint->tracer->blocks,
                    &(struct booking){fingerprint->thread, 1, fingerprint->trace_weight, may_wait,
                                      fingerprint->looks.is_skimming});
    uint64_t uncovered_ns = is_covered ? lost_work_ns(epoch) : epoch->work_ns;
    fingerprint->row->uncovered_ns += uncovered_ns;
    fingerprint->row->covered_ns += epoch->work_ns - uncovered_ns;
    *epoch = (struct epoch){0};
    fingerprint->booked_age_ns = schedule_age_ns();
}
