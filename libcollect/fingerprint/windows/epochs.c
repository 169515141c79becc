/* Divides a thread's CPU time into windows and the rest, and books counts for each epoch of at most a second,
 * so that a change in the density of windows biases nothing. */
#include "libcollect/fingerprint/windows/window_state.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/settings.h"
#include "libcollect/timeline/timeline.h"

#include <sys/param.h>

#define SHORTEST_EPOCH_NS 200000000
#define LONGEST_EPOCH_NS 1000000000

/* Windows with less weight than this say too little about rates. */
#define LEAST_WEIGHT_NS 20000

/* Of the CPU time since the last call, what was not spent waiting in MPI or OpenMP. Counts follow that part
 * alone, and a window in one rank makes the others wait. Activities are timed by the wall clock, so this is
 * too much if the thread lost its CPU at work and spun as well. */
static uint64_t take_work_ns(struct fingerprint *fingerprint, uint64_t spent_ns)
{
    const struct thread *thread = fingerprint->thread;
    uint64_t work_ns = thread->row->activity_ns[ACTIVITY_WORK], all_ns = 0;
    for (size_t i = 0; i < sizeof thread->row->activity_ns / sizeof *thread->row->activity_ns; i++)
        all_ns += thread->row->activity_ns[i];
    uint64_t worked_ns = work_ns - fingerprint->accounted_work_ns;
    bool has_waited = all_ns - work_ns != fingerprint->accounted_wait_ns || thread->activity != ACTIVITY_WORK;
    fingerprint->accounted_work_ns = work_ns;
    fingerprint->accounted_wait_ns = all_ns - work_ns;
    return has_waited ? MIN(worked_ns, spent_ns) : spent_ns;
}

static struct pace_readings read_pace(struct fingerprint *fingerprint, const struct registers *registers,
                                      uint64_t work_ns)
{
    const struct translator *current = fingerprint->current;
    bool is_whole = fingerprint->was_accounted_at_tick && recording_now() && !fingerprint->is_in_gap;
    fingerprint->was_accounted_at_tick = registers;
    if (!registers || !fingerprint->pace)
        return (struct pace_readings){0};
    enum pace_kind kind = !is_whole || (current && current->traces) ? PACE_MIXED
                          : current                                 ? PACE_COUNTED
                                                                    : PACE_NATIVE;
    return pace_read(fingerprint->pace, fingerprint->thread, registers, kind,
                     (double)work_ns - fingerprint->window.dispatch_ns);
}

void epochs_skip(struct fingerprint *fingerprint)
{
    uint64_t cpu_ns = thread_cpu_ns(fingerprint->thread);
    fingerprint->accounted_cpu_ns = MAX(cpu_ns, fingerprint->accounted_cpu_ns);
}

static void account_trace(struct fingerprint *fingerprint, uint64_t spent_ns, uint64_t work_ns)
{
    struct windows_row *row = fingerprint->row;
    row->trace_ns += spent_ns;
    if (settings.mode == MODE_FULL)
        *(fingerprint->is_in_gap ? &row->uncovered_ns : &row->covered_ns) += work_ns;
}

static enum stretch_kind account_count_window(struct fingerprint *fingerprint, uint64_t spent_ns,
                                              uint64_t work_ns)
{
    struct epoch *epoch = &fingerprint->epoch;
    struct window *window = &fingerprint->window;
    epoch->window_ns += spent_ns;
    epoch->window_work_ns += work_ns;
    epoch->lost_ns += fingerprint->is_in_gap ? work_ns : 0;
    fingerprint->row->count_ns += spent_ns;
    if (!fingerprint->counter->estimates || !work_ns)
        return STRETCH_IGNORED;
    window->work_ns = (double)work_ns;
    epoch->dispatch_ns += window->dispatch_ns;
    epoch->added_ns += estimates_add_window(&fingerprint->estimator, &fingerprint->counter->blocks, window);
    fingerprint->all_dispatch_ns += window->dispatch_ns;
    return fingerprint->estimator.was_spoiled ? STRETCH_IGNORED : STRETCH_WINDOW;
}

static enum stretch_kind account_stretch(struct fingerprint *fingerprint, uint64_t spent_ns, uint64_t work_ns)
{
    struct epoch *epoch = &fingerprint->epoch;
    if (fingerprint->current && fingerprint->current->traces) {
        account_trace(fingerprint, spent_ns, work_ns);
        return STRETCH_IGNORED;
    }
    epoch->total_ns += spent_ns;
    epoch->work_ns += work_ns;
    if (fingerprint->current)
        return account_count_window(fingerprint, spent_ns, work_ns);
    epoch->unlike_ns += fingerprint->estimator.was_spoiled ? work_ns : 0;
    return STRETCH_NATIVE;
}

/* They go to the interval of the last tick, since the thread may have slept from then on. */
static void place_exact_flops(struct fingerprint *fingerprint, int64_t unbooked)
{
    int64_t gained = (int64_t)(fingerprint->thread->exact_flops - fingerprint->placed_flops) + unbooked;
    if (gained <= 0)
        return;
    fingerprint->placed_flops += gained;
    timeline_add_work(fingerprint->thread, &(struct timeline_work_row){.flops = gained},
                      fingerprint->tick_ns);
}

/* Epochs are too long for a timeline, so it gets what each window saw, and the report scales that up. */
static void place_stretch(struct fingerprint *fingerprint, uint64_t work_ns, bool is_tick)
{
    const struct translator *current = fingerprint->current;
    const struct count_estimator *estimator = &fingerprint->estimator;
    uint64_t now_ns = clock_ns();
    if (!is_tick)
        place_exact_flops(fingerprint, 0);
    else if (current && !current->estimates && !translators_are_running(fingerprint) &&
             timeline_has_turned(fingerprint->tick_ns, now_ns))
        place_exact_flops(fingerprint, counts_unbooked_flops(&current->blocks));

    struct timeline_work_row work = {0};
    if (!current || fingerprint->is_in_gap)
        work.outside_ns = work_ns;
    else if (windows_see_all() || (current->estimates && !estimator->was_spoiled))
        work.window_ns = work_ns;
    if (current && current->estimates && work_ns) {
        work.flops = (uint64_t)MAX(estimator->last_flops, 0);
        work.native_flops = work.window_ns ? (uint64_t)((double)work.flops * estimator->last_gain) : 0;
    }
    if (work_ns && recording_now())
        timeline_add_work(fingerprint->thread, &work, is_tick ? now_ns : fingerprint->tick_ns);
    if (is_tick)
        fingerprint->tick_ns = now_ns;
}

void epochs_account(struct fingerprint *fingerprint, const struct tick_place *place)
{
    uint64_t cpu_ns = thread_cpu_ns(fingerprint->thread);
    if (cpu_ns <= fingerprint->accounted_cpu_ns)
        return;
    uint64_t spent_ns = cpu_ns - fingerprint->accounted_cpu_ns, work_ns = take_work_ns(fingerprint, spent_ns);
    fingerprint->accounted_cpu_ns = cpu_ns;
    fingerprint->window.readings = read_pace(fingerprint, place ? place->registers : NULL, work_ns);
    enum stretch_kind kind =
        recording_now() ? account_stretch(fingerprint, spent_ns, work_ns) : STRETCH_IGNORED;
    place_stretch(fingerprint, work_ns, place);
    anchors_add(&fingerprint->anchors, place ? place->work : NULL, kind, work_ns);
    fingerprint->window = (struct window){0};
}

static bool is_covered(const struct fingerprint *fingerprint)
{
    return fingerprint->counter && (windows_see_all() ? fingerprint->epoch.window_work_ns > 0
                                                      : fingerprint->estimator.weight_ns > LEAST_WEIGHT_NS);
}

bool epochs_are_due(const struct fingerprint *fingerprint)
{
    uint64_t age_ns = schedule_age_ns();
    uint64_t length_ns = MIN(MAX(age_ns / 4, SHORTEST_EPOCH_NS), LONGEST_EPOCH_NS);
    return age_ns - fingerprint->booked_age_ns >= length_ns || anchors_are_full(&fingerprint->anchors);
}

struct booking epochs_booking(const struct translator *translator)
{
    return (struct booking){.thread = translator->owner->thread,
                            .trace_weight = translator->traces ? translator->owner->trace_weight : 0,
                            .skims = translator->owner->looks.is_skimming};
}

void epochs_book_trace(struct translator *tracer)
{
    struct booking booking = epochs_booking(tracer);
    counts_book(&tracer->blocks, &booking);
}

/* Books the totals' errors and the cost of counting. Windows that are too few to cover the epoch are dropped.
 */
static struct extension extend_windows(struct fingerprint *fingerprint, bool covers)
{
    const struct epoch *epoch = &fingerprint->epoch;
    struct count_estimator *estimator = &fingerprint->estimator;
    struct extension extension = {0};
    double window_ns = (double)epoch->window_ns;
    if (covers)
        extension =
            estimates_extend(estimator, (double)epoch->window_work_ns,
                             (double)(epoch->work_ns - epoch->window_work_ns), (double)epoch->unlike_ns);
    if (window_ns > 0)
        fingerprint->count_cost = (struct count_cost){
            epoch->added_ns / window_ns, epoch->dispatch_ns / window_ns,
            (double)epoch->work_ns / (double)epoch->total_ns, fingerprint->all_dispatch_ns};
    estimates_add_scatter(&fingerprint->row->flops_scatter,
                          estimates_take_guess(&estimator->flops, extension).scatter);
    estimates_add_scatter(&fingerprint->row->accesses_scatter,
                          estimates_take_guess(&estimator->accesses, extension).scatter);
    anchors_book(&fingerprint->anchors, extension);
    estimator->weight_ns = 0;
    return extension;
}

/* Work that no window stands for yet waits for the next one, perhaps in the next thread with this state. */
static void book_coverage(struct fingerprint *fingerprint, bool has_window)
{
    struct epoch *epoch = &fingerprint->epoch;
    uint64_t uncovered_ns = has_window
                                ? (unsigned __int128)epoch->work_ns * epoch->lost_ns / epoch->window_work_ns
                                : epoch->work_ns;
    fingerprint->row->uncovered_ns += uncovered_ns - epoch->declared_ns;
    fingerprint->row->covered_ns += epoch->work_ns - uncovered_ns;
    epoch->declared_ns = uncovered_ns;
    if (has_window)
        *epoch = (struct epoch){0};
}

void epochs_book(struct fingerprint *fingerprint, bool is_last)
{
    bool may_wait = !is_last && windows_see_all(), has_window = is_covered(fingerprint);
    if (fingerprint->counter)
        counts_book(
            &fingerprint->counter->blocks,
            &(struct booking){.thread = fingerprint->thread,
                              .extension = extend_windows(fingerprint, has_window && !windows_see_all()),
                              .may_wait = may_wait});
    if (fingerprint->tracer)
        counts_book(&fingerprint->tracer->blocks, &(struct booking){.thread = fingerprint->thread,
                                                                    .trace_weight = fingerprint->trace_weight,
                                                                    .may_wait = may_wait,
                                                                    .skims = fingerprint->looks.is_skimming});
    book_coverage(fingerprint, has_window);
    place_exact_flops(fingerprint, 0);
    fingerprint->booked_age_ns = schedule_age_ns();
}
