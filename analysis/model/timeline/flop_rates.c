#include "analysis/model/timeline/flop_rates.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/cache/memory_model.h"
#include "analysis/model/run/facts.h"

/* Windows give a rate if they have this much work, or this share of what they are to stand for. */
#define LEAST_WINDOW_NS 1e6
#define LEAST_WINDOW_SHARE 0.1

/* An estimate is weak unless the windows have this much work, or half of all. */
#define FAIR_WINDOW_NS 30e6

struct interval_work {
    double flops, window_ns, native_flops, outside_ns;
};

static void add_work(struct interval_work *sum, struct interval_work work)
{
    sum->flops += work.flops;
    sum->window_ns += work.window_ns;
    sum->native_flops += work.native_flops;
    sum->outside_ns += work.outside_ns;
}

/* For each nanosecond; NAN if the windows are too few. */
static double rate_of(const struct interval_work *work)
{
    return work->window_ns >= fmin(LEAST_WINDOW_NS, LEAST_WINDOW_SHARE * work->outside_ns)
               ? share_of(work->native_flops, work->window_ns)
               : NAN;
}

/* An interval without a window takes the rate of those with the same top function. */
static void guess_outside(const struct run_intervals *intervals, const struct interval_work *works,
                          double *guesses)
{
    g_autoptr(GHashTable) by_function = slots_create();
    for (size_t i = 0; i < intervals->axis.count; i++)
        add_work(SLOT(by_function, struct interval_work, (uintptr_t)intervals->all[i].top_function),
                 works[i]);
    for (size_t i = 0; i < intervals->axis.count; i++) {
        double rate = or_else(rate_of(&works[i]),
                              rate_of(FIND_SLOT(by_function, (uintptr_t)intervals->all[i].top_function)));
        guesses[i] = works[i].outside_ns > 0 ? rate * works[i].outside_ns : 0;
    }
}

static bool is_selected(const struct report *report, uint64_t rank, const uint64_t *keys)
{
    return (rank == EVERY_ID || keys[0] == rank) && (report->thread == EVERY_ID || keys[1] == report->thread);
}

static void estimate(struct report *report, uint64_t rank, struct run_intervals *intervals,
                     const struct interval_work *works, double total_flops)
{
    double guesses[TIMELINE_INTERVALS], guessed = 0, guessed_ns = 0, unknown_ns = 0;
    guess_outside(intervals, works, guesses);
    for (size_t i = 0; i < intervals->axis.count; i++) {
        total_flops -= works[i].flops;
        guessed += or_else(guesses[i], 0);
        *(isnan(guesses[i]) ? &unknown_ns : &guessed_ns) += works[i].outside_ns;
    }
    /* The total has a share for the unknown intervals too, unless no window stood for them there either. */
    FOR_EACH_ROW (report->run, windows, row)
        unknown_ns -= is_selected(report, rank, &row->rank) ? (double)row->uncovered_ns : 0;
    double scale =
        share_or_zero(fmax(total_flops, 0), guessed * (1 + share_or_zero(fmax(unknown_ns, 0), guessed_ns)));
    for (size_t i = 0; i < intervals->axis.count; i++) {
        struct run_interval *interval = &intervals->all[i];
        interval->flops = round(works[i].flops + scale * guesses[i]);
        if (works[i].window_ns < fmin(FAIR_WINDOW_NS, works[i].outside_ns))
            interval->flops_basis = BASIS_WEAK;
    }
}

void flop_rates_apply(struct report *report, uint64_t rank, struct run_intervals *intervals)
{
    struct memory *own = rank == report->rank ? NULL : memory_create(report, rank, report->thread);
    const struct memory *memory = own ? own : report_memory(report);
    struct interval_work works[TIMELINE_INTERVALS + 1] = {0};
    bool has_work = false;
    FOR_EACH_ROW (report->run, timeline_work, row) {
        if (!is_selected(report, rank, &row->rank))
            continue;
        has_work = true;
        add_work(&works[time_axis_find(&intervals->axis, row->interval)],
                 (struct interval_work){(double)row->flops, (double)row->window_ns, (double)row->native_flops,
                                        (double)row->outside_ns});
    }
    for (size_t i = 0; i < intervals->axis.count; i++) {
        intervals->all[i].flops = works[i].outside_ns > works[i].window_ns ? NAN : works[i].flops;
        intervals->all[i].flops_basis = memory->flops_basis;
    }
    bool is_counted = has_work && !memory->no_counts && !isnan(memory->work.flops);
    if (is_counted && report_facts(report)->mode == MODE_SAMPLE)
        estimate(report, rank, intervals, works, memory->work.flops);
    for (struct run_interval *interval = intervals->all; interval < intervals->all + intervals->axis.count;
         interval++) {
        if (!is_counted || isnan(interval->flops) || (isnan(interval->samples) && interval->flops == 0)) {
            interval->flops = NAN;
            interval->flops_basis = BASIS_UNAVAILABLE;
        }
    }
    if (own)
        memory_destroy(own);
}
