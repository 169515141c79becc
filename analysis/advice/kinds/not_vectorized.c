#include "analysis/advice/issue.h"
#include "analysis/base/numbers.h"
#include "analysis/model/roofline/roofline.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/platforms.h"
#include "common/arrays.h"

#define MIN_TIME_SHARE 0.05
#define MAX_VECTOR_SHARE 0.1
/* With fewer of its instructions computing, a loop is about something else. */
#define MIN_ARITHMETIC_SHARE 0.2
/* Above this share of accesses that are indexed or jump across lines, vectors would need gathers, and the
 * order of the accesses is the first thing to fix. */
#define MAX_IRREGULAR_SHARE 0.2
/* Vectors gain nothing for a loop that already draws this share of a bandwidth. */
#define SATURATED_SHARE 0.5
/* Stands in for the platform's memory roof: one core's GB/s on a common server. */
#define TYPICAL_CORE_GBS 15.0
/* Vectors of 4 to 16 elements rarely make a whole loop more than this much faster. */
#define TYPICAL_SPEEDUP 2.5

static const struct issue_kind kind;

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++)",
          "#pragma omp simd /* reduction(+ : sum) for a sum */\nfor (i = 0; i < n; i++)"},
    .fortran = {"do i = 1, n", "!$omp simd ! reduction(+ : sum) for a sum\ndo i = 1, n"},
};

struct walks {
    double irregular; /* shares of the loop's accesses */
    double fields;    /* those that step over other data within a line or two, as through structures */
};

static struct walks classify_accesses(const struct program_loop *loop, double line_bytes)
{
    struct walks walks = {0};
    FOR_EACH_IN (loop->groups, const struct access_group, group) {
        double share = group->accesses / loop->work.accesses;
        double stride_bytes = group->pattern == PATTERN_STRIDED ? fabs(group->strides[0].bytes) : 0;
        double step_bytes = stride_bytes / MAX(group->members->len, 1);
        if (group->traits & TRAIT_ATOMIC || group_is_irregular(group) || step_bytes >= line_bytes)
            walks.irregular += share;
        else if (stride_bytes > group->access_bytes)
            walks.fields += share;
    }
    return walks;
}

/* The most that any level's traffic takes of its bandwidth. */
static double bandwidth_share(const struct placed_point *placed)
{
    const struct roofline_point *point = placed->point;
    double most = 0;
    for (const struct level_figures *level = placed->levels + 1; level < placed->levels + placed->level_count;
         level++) {
        bool is_assumed = level->roof == ROOF_DRAM && isnan(level->bandwidth_gbs);
        double bandwidth_gbs = is_assumed ? TYPICAL_CORE_GBS * point->cores : level->bandwidth_gbs;
        most = fmax(most, point->gflops / level->intensity / bandwidth_gbs);
    }
    return most;
}

static bool is_scalar_arithmetic(const struct code_work *work)
{
    enum precision precision = work_precision(work);
    return (precision == PRECISION_SINGLE || precision == PRECISION_DOUBLE) &&
           work->vector_flops <= MAX_VECTOR_SHARE * work->flops &&
           work->flop_instructions >= MIN_ARITHMETIC_SHARE * work->instructions;
}

static void describe(struct issue *issue, const struct placed_point *placed, struct walks walks)
{
    const struct roofline_point *point = placed->point;
    const struct program_loop *loop = point->loop;
    const struct code_work *work = &point->work;
    issue_place_set(&issue->place, loop->id, loop->place.function,
                    *loop->place.file ? loop->place.file : NULL, loop->place.line);
    issue->basis = basis_worst(placed->basis, BASIS_MODELLED);
    issue_add_evidence(
        issue, "The loop does %s of its %s FLOPs one at a time, and arithmetic is %s of its instructions.",
        AS_SHARE(1 - work->vector_flops / work->flops), AS_COUNT(work->flops),
        AS_SHARE(work->flop_instructions / work->instructions));
    if (walks.fields > 0.5)
        issue_add_advice(
            issue, "If neighbouring iterations work on records, keep each field in an array of its own, so "
                   "that one load fills a vector.");
    issue_add_advice(issue,
                     "Compile with -O3 %s, and ask the compiler what stops it (gcc "
                     "-fopt-info-vec-missed, clang -Rpass-analysis=loop-vectorize).",
                     placed->processor->native_flags);
    if (work->divide_flops > 0 && !issue_is_in_fortran(issue))
        issue_add_advice(issue, "sqrt needs -fno-math-errno.");
    issue_add_advice(
        issue, "If an iteration needs the result of the one before, work on several independent problems "
               "side by side. If none does, say so, and compile with -fopenmp-simd:");
    issue->needs_code = true;
    issue_add_example(issue, &example, 0);
}

static void find(struct report *report, struct issue_list *issues)
{
    const GPtrArray *points = roofline_points(report);
    const struct run_facts *facts = report_facts(report);
    const struct code_work *all = &report_memory(report)->work;
    FOR_EACH_IN (points, const struct roofline_point, point) {
        double share = facts->mode == MODE_FULL ? point->work.instructions / all->instructions
                                                : point->work.time_s / facts->sampled_s;
        if (point->scope != SCOPE_LOOP || point->loop->in_library ||
            below_or_unknown(share, MIN_TIME_SHARE) || !is_scalar_arithmetic(&point->work))
            continue;
        struct placed_point placed;
        roofline_place(&placed, report, point, report_platform(report, 0));
        struct walks walks = classify_accesses(point->loop, report_cache_targets(report)->chosen.line_bytes);
        double drawn = bandwidth_share(&placed);
        if (walks.irregular <= MAX_IRREGULAR_SHARE && drawn < SATURATED_SHARE)
            describe(
                issue_add(issues, &kind, share * (1 - drawn / SATURATED_SHARE) * (1 - 1 / TYPICAL_SPEEDUP)),
                &placed, walks);
    }
}

static const struct issue_kind kind = {
    .name = "not-vectorized",
    .title = "The loop computes on one number at a time",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_COMPUTE,
    .explanation =
        "One vector instruction computes on 2 to 16 numbers in the time that a scalar one takes for one. "
        "Compilers vectorise a loop only if they are told which processor it is for and can prove its "
        "iterations independent.\n\n"
        "spot counts each loop's scalar and vector operations. It reports hot loops of the program that "
        "are mostly scalar arithmetic, unless their accesses are irregular or memory bandwidth limits them "
        "anyway. It cannot see whether the iterations are independent, and the gain is an estimate.\n\n"
        "Compile with -O3 -march=native. Where pointers might overlap, or the loop adds up a sum, state "
        "what is allowed:\n\n"
        "    #pragma omp simd reduction(+ : sum)\n\n"
        "Keep fields in separate arrays. For many small problems, vectorise across the problems.",
    .find = find,
};
REGISTER_ISSUE_KIND(kind);
