#include "analysis/model/cache/count_errors.h"

#include "analysis/model/cache/memory_parts.h"
#include "analysis/model/run/names.h"

/* Counts are weak if two standard errors and the work that no window stands for come to more than this. */
#define WEAK_ERROR 0.2

/* Evenly spaced windows miss less of a loop that comes and goes than random ones would. */
#define EVEN_SPACING_GAIN 0.7

/* An instruction that ran this often has a row of its own. Rarer ones may be in the row without a place. */
#define KEPT_EXECUTIONS 0x1p23

/* What code that no count window saw might do in a second, and how long it can run without a time sample. */
#define UNSEEN_PER_S 5e8
#define UNSAMPLED_S 0.001

static bool is_sampled(const struct memory *memory)
{
    return report_facts(memory->index->report)->mode == MODE_SAMPLE;
}

/* For a profile without measured errors. A count window lasts about as long as a time sample stands for, so
 * this is the error of the number of windows in the loop. */
static double expected_error(const struct memory *memory, const struct code_work *work)
{
    double counted = memory->index->counted_share,
           share = or_else(share_of(work->time_s, memory->work.time_s), 0);
    return EVEN_SPACING_GAIN * sqrt((1 - counted) * MAX(1 - share, 0) / MAX(work->samples * counted, 1));
}

static double error_of(const struct memory *memory, const struct code_work *work, struct count_error error,
                       double count)
{
    if (!is_sampled(memory))
        return 0;
    if (RUN_LACKS(memory->index->report->run, instructions, scatter))
        return expected_error(memory, work);
    return work->counted > 0 || work->samples == 0 ? hypot(error.scatter, error.doubt) / MAX(count, 1) : 1;
}

double count_errors_of_loop(const struct memory *memory, const struct code_work *work)
{
    return error_of(memory, work, work->accesses_error, work->accesses);
}

bool count_errors_are_large(double count, double error)
{
    return 2 * error > WEAK_ERROR * count;
}

static void forget_counts(struct code_work *work)
{
    struct code_work unknown = {.time_s = work->time_s, .samples = work->samples, .basis = BASIS_UNAVAILABLE};
    unknown.instructions = unknown.accesses = unknown.reads = unknown.writes = unknown.accessed_bytes = NAN;
    unknown.prefetches = unknown.flops = unknown.vector_flops = unknown.fma_flops = unknown.divide_flops =
        NAN;
    unknown.flop_instructions = unknown.vector_bytes = NAN;
    for (int i = 0; i < PRECISIONS; i++)
        unknown.flops_by_precision[i] = NAN;
    *work = unknown;
}

/* A loop with few samples may have run again between two windows. */
static enum basis basis_of(const struct memory *memory, const struct code_work *work, double error,
                           double missing)
{
    if (2 * error + missing > WEAK_ERROR)
        return BASIS_WEAK;
    return is_sampled(memory) ? basis_of_samples(work->samples) : memory->index->count_basis;
}

static bool was_seen(const struct memory *memory, const struct code_work *work)
{
    return !memory->no_counts &&
           (memory->index->count_basis == BASIS_EXACT || work->instructions > 0 || work->accesses > 0);
}

static void judge_loop(const struct memory *memory, struct code_work *work, double unplaced_instructions)
{
    double missing =
        work->most_executions < KEPT_EXECUTIONS
            ? or_else(share_of(unplaced_instructions, unplaced_instructions + work->instructions), 0)
            : 0;
    double error =
        MAX(count_errors_of_loop(memory, work), error_of(memory, work, work->flops_error, work->flops));
    if (was_seen(memory, work))
        work->basis = basis_of(memory, work, error, missing);
    else
        forget_counts(work);
}

/* Short loops that windows miss are made up for by those that they hit. That is not so for the longest. */
static void add_unseen_loops(const struct memory *memory, struct code_work *total)
{
    double longest_s = UNSAMPLED_S, computing_s = UNSAMPLED_S;
    FOR_EACH_IN (memory->loops, struct program_loop, loop) {
        const struct code_work *work = &loop->work;
        enum module_kind kind = place_of_code(memory->index->report->run, loop->code).module_kind;
        if (work->counted > 0 || (kind != MODULE_PROGRAM && kind != MODULE_LIBRARY))
            continue;
        longest_s = MAX(longest_s, work->time_s);
        if (work->instructions == 0 || work->flops > 0)
            computing_s = MAX(computing_s, work->time_s);
    }
    total->accesses_error.doubt += UNSEEN_PER_S * longest_s;
    total->flops_error.doubt += UNSEEN_PER_S * computing_s;
}

/* The loops' errors partly cancel and partly add up, so the totals have their own. */
static void judge_totals(struct memory *memory, const struct windows_row *sum)
{
    struct code_work *work = &memory->work;
    double missing = 1 - 1 / (1 + memory->index->uncovered_share);
    work->accesses_error.scatter = (double)sum->accesses_scatter;
    work->flops_error.scatter = (double)sum->flops_scatter;
    add_unseen_loops(memory, work);
    work->basis = basis_of(memory, work, count_errors_of_loop(memory, work), missing);
    memory->flops_basis =
        basis_of(memory, work, error_of(memory, work, work->flops_error, work->flops), missing);
    if (!was_seen(memory, work)) {
        forget_counts(work);
        memory->flops_basis = BASIS_UNAVAILABLE;
    }
}

void count_errors_judge(struct memory *memory, const struct windows_row *sum)
{
    const struct program_loop *unplaced = memory_loop_of_code(memory, 0);
    double unplaced_instructions = unplaced ? unplaced->work.instructions : 0;
    judge_totals(memory, sum);
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        judge_loop(memory, &loop->work, unplaced_instructions);
}
