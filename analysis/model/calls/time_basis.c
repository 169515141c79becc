#include "analysis/model/calls/time_basis.h"

#include "analysis/base/slots.h"
#include "analysis/model/calls/call_tree.h"
#include "analysis/model/run/facts.h"
#include "common/arrays.h"

#include <math.h>

#define ALLOWED_ERROR 0.25

/* Chance moves a count of samples by more standard deviations than this once in a hundred times. */
#define DEVIATIONS 2.6

/* Doubts about less of the CPU time arise by chance, and from threads that only start and wait. */
#define USUAL_DOUBT_SHARE 0.04

/* Starting and ending a thread takes the kernel and spot less than this, and is no function's work. */
#define THREAD_COST_S 200e-6

/* Hardly any code runs more instructions in a second, and none by this factor. */
#define FASTEST_PER_S 20e9
#define SPEED_MARGIN 2

/* Reading the clock is slow on every machine. */
#define FASTEST_CLOCK_PER_S 4e9

/* A function that has no sample cannot have run for this many samples' time, unless ticks avoid it. */
#define UNMISSABLE_SAMPLES 8

/* Ordinary code takes this many times as long as it would at that speed. */
#define USUAL_SLOWNESS 5

/* A program that only times itself spends less of its time on the clock. */
#define POLLING_SHARE 0.2

/* Shorter calls drift against the tick, and longer ones span enough ticks. */
#define SHORTEST_PACE_S 100e-6
#define LONGEST_PACE_S 16e-3

static bool reads_clock(const struct named_place *place)
{
    return g_str_has_prefix(place->module, "linux-vdso");
}

/* A thread that spins on the clock may come round with every tick, and then looks like one that stays in one
 * place. Count windows see the rest: code that ran too much to have been missed by chance. */
static double avoided_s(struct report *report)
{
    const struct run *run = report->run;
    const struct run_facts *facts = report_facts(report);
    double unmissable_s = UNMISSABLE_SAMPLES * facts->sampled_s / facts->samples, sum_s = 0;
    g_autoptr(GHashTable) least_s = slots_create();
    FOR_EACH_ROW (run, instructions, row) {
        if (!row->code || !row->executions || !report_keeps(report, row->rank, row->thread))
            continue;
        struct named_place place = place_of_code(run, row->code);
        double *time_s = SLOT(least_s, double, place.function_id);
        double untraced = (double)row->instructions * (1 - (double)row->traced / (double)row->executions);
        *time_s += untraced / (reads_clock(&place) ? FASTEST_CLOCK_PER_S : FASTEST_PER_S);
    }
    FOR_EACH_ROW (run, samples, row) {
        struct named_place place = place_of_code(run, row->code);
        double *time_s = FIND_SLOT(least_s, place.function_id);
        if (time_s)
            *time_s -= (reads_clock(&place) ? 1 : SPEED_MARGIN) * (double)row->time_ns / 1e9;
    }
    g_autoptr(GList) times = g_hash_table_get_values(least_s);
    for (const GList *item = times; item; item = item->next)
        sum_s += *(double *)item->data > unmissable_s ? *(double *)item->data : 0;
    return fmin(USUAL_SLOWNESS * sum_s, facts->sampled_s);
}

static bool is_paced(const struct call_node *node)
{
    for (; node->arc; node = node->parent) {
        double call_s = node->arc->total.cpu_s / node->arc->calls.calls;
        if (call_s >= SHORTEST_PACE_S && call_s <= LONGEST_PACE_S)
            return true;
    }
    return false;
}

/* Time spent reading the clock, below calls that last about as long as a tick: they spin until a deadline. */
static double polling_s(struct report *report)
{
    const GPtrArray *nodes = report_call_tree(report)->nodes;
    double sum_s = 0;
    FOR_EACH_IN (nodes, const struct call_node, node)
        if (reads_clock(&node->function->place) && is_paced(node))
            sum_s += node->self.cpu_s;
    return sum_s > POLLING_SHARE * report_facts(report)->sampled_s ? sum_s : 0;
}

static void *build(struct report *report)
{
    const struct run *run = report->run;
    const struct run_facts *facts = report_facts(report);
    struct time_doubts *doubts = g_new0(struct time_doubts, 1);
    double lives = 0;
    FOR_EACH_ROW (run, samples, row)
        if (!row->code && !row->path && report_keeps(report, row->rank, row->thread))
            doubts->unplaced_s += (double)row->time_ns / 1e9;
    FOR_EACH_ROW (run, threads, row) {
        if (report_keeps(report, row->rank, row->thread)) {
            doubts->lockstep_s += (double)row->lockstep_ns / 1e9;
            lives += (double)row->lives;
        }
    }
    FOR_EACH_ROW (run, ranks, row)
        if (report->thread == EVERY_ID && report_keeps(report, row->rank, 0))
            doubts->unprofiled_s += (double)row->unprofiled_ns / 1e9;
    FOR_EACH_ROW (run, windows, row)
        if (facts->mode == MODE_SAMPLE && report_keeps(report, row->rank, row->thread))
            doubts->traced_s += (double)row->trace_ns / 1e9;
    if (facts->mode != MODE_FULL && facts->samples > 0)
        doubts->lockstep_s = fmax(doubts->lockstep_s, fmax(avoided_s(report), polling_s(report)));

    double doubtful_s =
        fmax(doubts->unplaced_s, doubts->lockstep_s) + fmax(doubts->unprofiled_s - lives * THREAD_COST_S, 0);
    doubts->doubtful_s = doubtful_s > USUAL_DOUBT_SHARE * facts->sampled_s ? doubtful_s : 0;
    return doubts;
}

const struct time_doubts *report_time_doubts(struct report *report)
{
    static const struct model_kind kind = {build, g_free};
    return report_model(report, &kind);
}

enum basis report_time_basis(struct report *report, double samples)
{
    const struct run_facts *facts = report_facts(report);
    if (facts->mode == MODE_FULL || basis_of_samples(samples) == BASIS_WEAK)
        return BASIS_WEAK;
    if (isinf(samples))
        return BASIS_SAMPLED;
    const struct time_doubts *doubts = report_time_doubts(report);
    /* The total is known, so only the division of it is left to chance. */
    double share = fmin(samples / facts->samples, 1), chance = DEVIATIONS * sqrt((1 - share) / samples);
    double time_s = share * (facts->sampled_s - doubts->unplaced_s);
    double misplaced = doubts->doubtful_s ? doubts->doubtful_s / time_s : 0;
    /* Tracing slows most code to well under half its speed, so the rest of that time was no work. */
    double left_out = doubts->traced_s ? doubts->traced_s / (doubts->traced_s + 2 * facts->sampled_s) : 0;
    return hypot(chance, misplaced) + left_out <= ALLOWED_ERROR ? BASIS_SAMPLED : BASIS_WEAK;
}
