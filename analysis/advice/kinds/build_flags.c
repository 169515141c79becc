#include "analysis/advice/code/compiling.h"
#include "analysis/advice/code/rewrite.h"
#include "analysis/advice/code/subscripts.h"
#include "analysis/advice/walk.h"
#include "analysis/base/numbers.h"
#include "analysis/model/program/variable_names.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"

/* A change of flags touches the whole program, so it must gain more than an edit. */
#define MIN_FLAGS_GAIN 0.08

/* Fewer instructions than this share seldom show in the time. */
#define MIN_FUSED_SHARE 0.15

#define MIN_INTRINSIC_SHARE 0.3 /* of the instructions of a loop that counts as vectorised by hand */

/* A call costs about this many instructions, with its saved registers and reloaded values. */
#define CALL_INSTRUCTIONS 15
#define MAX_INLINED_INSTRUCTIONS 50
#define LEAST_LEFT_INLINED 0.3

/* At -O3, gcc writes out loops up to this size. Each trip then loses its step, test and branch, and an index.
 */
#define MAX_UNROLLED_TRIPS 16
#define MAX_UNROLLED_INSTRUCTIONS 200
#define TRIP_INSTRUCTIONS 4
#define LEAST_LEFT_UNROLLED 0.4

/* Optimised code keeps about these shares of the instructions that compute, and of the others. */
#define COMPUTING_SHARE 0.6
#define OPTIMIZED_SHARE 0.08
#define UNCHECKED_SHARE 0.15 /* at least, of the instructions of checked code */
/* A check is a comparison, a branch, and about one load of a bound. */
#define CHECK_INSTRUCTIONS 3.5
#define CUT_TURNS 1e-4       /* of a branch's runs: windows that end at it make it seem to turn so often */
#define MAX_OVERLAP_TESTS 10 /* gcc leaves a loop scalar that needs more */
#define MIN_CHECKS 2         /* in a trip; any loop may have one test for an error */

static const struct issue_example example = {
    .c = {"cc -g -o app app.c", "cc -g -O3 -march=native -o app app.c"}};

static const struct issue_kind kind = {
    .name = "build-flags",
    .title = "Other compiler flags would make it faster",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_COMPUTE,
    .explanation = "Without -O, compilers keep every variable in memory. With checks of bounds they test "
                   "every index. At -O2, gcc vectorises few loops, and unless it is told the processor, any "
                   "compiler uses only the narrow vectors that the oldest one has.\n\n"
                   "spot reads the flags from the debug data, and the width of the vectors from the code. It "
                   "works out what each hot loop would take with better flags, and reports the sum as one "
                   "issue. A loop that waits for memory, or for its own results, gains nothing.\n\n"
                   "Keep -g, which costs no time. A program that is built for one processor may not run on "
                   "an older one, and its fused multiply-adds round differently.",
    .example = &example,
};

static struct issue *start_issue(struct finding *finding, const struct program_loop *loop, const char *flags)
{
    struct issue *issue =
        finding_code_issue(finding, loop, 0, loop_main_group(finding->report->run, loop, 0));
    issue->edit = g_strdup(flags);
    return issue;
}

static void judge_unoptimized(struct finding *finding, const struct program_loop *loop,
                              const struct build *build)
{
    const struct code_work *work = &finding->nest->work;
    double computing = work->flop_instructions / work->instructions;
    finding_rebuild(finding, COMPUTING_SHARE * computing + OPTIMIZED_SHARE * (1 - computing));
    struct issue *issue = start_issue(finding, loop, "-O3");
    issue_add_evidence(issue,
                       "The code was built without optimisation (%s), so it keeps every variable in memory.",
                       build->level ? build->level : "no -O flag");
    issue_add_advice(issue, "Compile with -O3, and keep -g.");
}

static double count_checks(const struct machine_body *body)
{
    double checks = 0;
    FOR_EACH_ELEMENT (body->operations, const struct machine_operation, operation)
        checks += operation->row->kind == OPERATION_BRANCH &&
                          operation->rare_turns <= CUT_TURNS * operation->executions
                      ? operation->executions
                      : 0;
    return checks;
}

static void judge_checked(struct finding *finding, const struct program_loop *loop,
                          const struct compiling *compiling)
{
    const struct build *build = compiling->build;
    const struct loop_code *code = loop_code_of(finding->report, loop);
    double checks = code->main ? count_checks(code->main) / code->main->trips : 0;
    if (!code->main || checks < MIN_CHECKS)
        return;
    struct loop_shape shape = rewrite_shape(finding->report, loop);
    struct core_work after = code->work;
    if (compiling->vectorizes && shape_suits_vectors(&shape) && !shape.has_ordered_sum &&
        legality_of_vectors(finding->report, loop).legality.verdict == LEGAL_SEEMINGLY)
        after =
            rewrite_work(finding->report, loop, (struct rewrite){.vector_bytes = compiling->vector_bytes});
    double left =
        fmax(1 - CHECK_INSTRUCTIONS * checks * code->main->trips / code->main->instructions, UNCHECKED_SHARE);
    after.instructions *= left;
    after.loads *= 1 - code->local_accesses / (code->work.loads + code->work.stores);
    finding_recode(finding, loop, &after);
    struct issue *issue = start_issue(finding, loop, build->checks);
    issue_add_evidence(issue, "The code was built with %s. Each trip of %s makes %.0f tests that never fail.",
                       build->checks, wording_loop(finding, loop), checks);
    issue_add_advice(issue, "Leave %s out of the build for production runs.", build->checks);
}

/* The pairs of arrays, one of them written, that a compiler cannot tell apart before the loop runs. */
static unsigned count_overlap_tests(struct report *report, const struct program_loop *loop)
{
    g_autoptr(GHashTable) all = g_hash_table_new(g_str_hash, g_str_equal),
                          written = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_IN (loop->groups, const struct access_group, group)
        FOR_EACH_ELEMENT (group->members, const struct group_member, member) {
            const char *name = variable_of_code(report, member->place.code);
            if (!name || group->object->kind == OBJECT_GLOBAL || !group_walks_an_array(group))
                continue;
            g_hash_table_add(all, (void *)name);
            if (member->traits & TRAIT_WRITE)
                g_hash_table_add(written, (void *)name);
        }
    unsigned writes = g_hash_table_size(written);
    return writes * g_hash_table_size(all) - writes * (writes + 1) / 2;
}

static struct issue *advise_better_code(struct finding *finding, const struct program_loop *loop,
                                        const struct compiling *compiling)
{
    const char *native = report_facts(finding->report)->processor->native_flags;
    const char *flags = wording_keep(finding, "%s%s%s", compiling->vectorizes ? "" : "-O3",
                                     compiling->vectorizes || compiling->is_native ? "" : " ",
                                     compiling->is_native ? "" : native);
    struct issue *issue = start_issue(finding, loop, flags);
    issue_add_advice(issue, "Compile with %s.%s", flags,
                     compiling->is_native ? "" : " The program may then not run on older processors.");
    if (!compiling->is_native && report_memory(finding->report)->work.flops > 0)
        issue_add_advice(issue, "Fused multiply-adds change the rounding.");
    return issue;
}

static void judge_vectors(struct finding *finding, const struct program_loop *loop,
                          const struct compiling *compiling, const struct loop_shape *shape)
{
    if (shape->has_ordered_sum)
        return;
    if (shape->lanes == 1) {
        struct vector_legality legal = legality_of_vectors(finding->report, loop);
        if (compiling->vectorizes || loop_code_of(finding->report, loop)->chains.idle_exit ||
            shape->has_choices || shape->has_edge_tests || shape->checks_roots || shape->fields > MOST ||
            legal.invariant || legal.legality.verdict != LEGAL_SEEMINGLY ||
            (!compiling->is_fortran && count_overlap_tests(finding->report, loop) > MAX_OVERLAP_TESTS))
            return;
    } else if (compiling->is_native || shape->has_pairs ||
               shape->lanes * shape->element_bytes >= compiling->native_vector_bytes) {
        return;
    }
    struct core_work after = rewrite_work(
        finding->report, loop,
        (struct rewrite){.vector_bytes = compiling->native_vector_bytes,
                         .chain = CHAIN_IN_VECTORS,
                         .single_share = shape->irregular + shape->fields,
                         .fuses = !compiling->is_native && !compiling_has(compiling, BUILD_FUSES)});
    finding_recode(finding, loop, &after);
    issue_add_evidence(
        advise_better_code(finding, loop, compiling),
        "As it was built, %s works on %.0f element%s at a time, where this processor could take %.0f.",
        wording_loop(finding, loop), shape->lanes, shape->lanes > 1 ? "s" : "",
        compiling->native_vector_bytes / shape->element_bytes);
}

/* Processors with wider vectors than the oldest have fused multiply-adds too. */
static void judge_fusing(struct finding *finding, const struct program_loop *loop,
                         const struct compiling *compiling)
{
    if (compiling->is_native || compiling->native_vector_bytes == compiling->vector_bytes ||
        compiling_has(compiling, BUILD_FUSES) || finding->nest->has_cause ||
        finding_verdict(finding).bound != LIMIT_THROUGHPUT)
        return;
    struct core_work after = rewrite_fused(finding->report, loop);
    double spared = 1 - after.instructions / loop_code_of(finding->report, loop)->work.instructions;
    if (below_or_unknown(spared, MIN_FUSED_SHARE))
        return;
    finding_recode(finding, loop, &after);
    issue_add_evidence(advise_better_code(finding, loop, compiling),
                       "As it was built, %s lacks this processor's newer instructions, such as fused "
                       "multiply-adds. They would spare %s of its instructions.",
                       wording_loop(finding, loop), AS_SHARE(spared));
}

/* Returns whether that is advised. */
static bool judge_unrolling(struct finding *finding, const struct program_loop *loop,
                            const struct compiling *compiling)
{
    const struct machine_body *body = loop_code_of(finding->report, loop)->main;
    if (!body || !body->is_loop || compiling->vectorizes || !compiling->build->flags ||
        compiling->build->compiler != COMPILER_GNU || finding_verdict(finding).bound != LIMIT_THROUGHPUT)
        return false;
    unsigned trips = subscripts_constant_trips(wording_line_at(finding, &loop->place));
    double each = body->instructions / body->trips;
    if (!trips || trips > MAX_UNROLLED_TRIPS || trips * each > MAX_UNROLLED_INSTRUCTIONS)
        return false;
    finding_rebuild(finding, fmax(1 - TRIP_INSTRUCTIONS / each, LEAST_LEFT_UNROLLED));
    issue_add_evidence(advise_better_code(finding, loop, compiling),
                       "As it was built, %s counts its %u trips, of %.0f instructions each. The compiler "
                       "could write them out.",
                       wording_loop(finding, loop), trips, each);
    return true;
}

static double count_calls(struct report *report, uint64_t function)
{
    double calls = 0;
    FOR_EACH_ROW (report->run, calls, row)
        calls +=
            row->target == function && report_keeps(report, row->rank, row->thread) ? (double)row->calls : 0;
    return calls;
}

/* A compiler inlines a function from another file only when it links. Returns whether that is advised. */
static bool judge_small_function(struct finding *finding, const struct program_loop *function,
                                 const struct build *build)
{
    const struct program_loop *caller = finding->nest->calling_loop;
    g_autofree char *lacking = build_lacking_flags(build, "-flto");
    if (function->is_loop || !caller || !build->flags || !lacking ||
        code_module(caller->code) != code_module(function->code) || !caller->place.line ||
        g_str_equal(caller->place.file, function->place.file) ||
        g_regex_match_simple("\\.(h|hh|hpp|hxx|inc|tcc)$", function->place.file,
                             G_REGEX_RAW | G_REGEX_CASELESS, 0))
        return false;
    double calls = count_calls(finding->report, function->function);
    double each = finding->nest->work.instructions / calls;
    if (at_least_or_unknown(each, MAX_INLINED_INSTRUCTIONS))
        return false;
    finding_rebuild(finding, fmax(1 - CALL_INSTRUCTIONS / each, LEAST_LEFT_INLINED));
    struct issue *issue = start_issue(finding, function, lacking);
    issue_add_evidence(issue,
                       "From another file, %s calls %s %s times, and a call has only %.0f instructions.",
                       wording_loop(finding, caller), function->place.function, AS_COUNT(calls), each);
    issue_add_advice(issue, "Compile and link with -flto, so that the compiler can inline it.");
    return true;
}

/* No flag widens the vectors that the source spells out. */
static bool is_in_intrinsics(struct report *report, const struct program_loop *loop)
{
    const struct machine_body *body = loop_code_of(report, loop)->main;
    double executions = 0;
    if (!body || !report_facts(report)->processor->has_mm_intrinsics)
        return false;
    FOR_EACH_ELEMENT (body->operations, const struct machine_operation, operation)
        if (g_regex_match_simple("(^| > )_mm\\d*_\\w+",
                                 place_of_code(report->run, operation->row->code).inlined, G_REGEX_RAW, 0))
            executions += operation->executions;
    return executions > MIN_INTRINSIC_SHARE * body->instructions;
}

static void judge_optimized(struct finding *finding, const struct program_loop *loop,
                            const struct compiling *compiling)
{
    struct loop_shape shape = rewrite_shape(finding->report, loop);
    if (finding->nest->is_recoded || finding_is_unexplained(finding) ||
        is_in_intrinsics(finding->report, loop))
        return;
    if (shape_suits_vectors(&shape))
        judge_vectors(finding, loop, compiling, &shape);
    else if (!judge_unrolling(finding, loop, compiling) && !shape.has_pairs &&
             (shape.lanes == 1 || compiling->build->flags))
        judge_fusing(finding, loop, compiling);
}

static void judge(struct finding *finding)
{
    const struct program_loop *loop = finding->nest->main;
    if (none_or_unknown(finding->nest->work.instructions) ||
        nest_share(finding->nests, finding->nest) < MIN_NEST_SHARE)
        return;
    struct compiling compiling = compiling_of(finding->report, loop);
    if (!compiling.optimizes)
        judge_unoptimized(finding, loop, compiling.build);
    else if (compiling.build->checks)
        judge_checked(finding, loop, &compiling);
    else if (!judge_small_function(finding, loop, compiling.build))
        judge_optimized(finding, loop, &compiling);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_BUILD, .levels = AT_TIMED_CORE, .min_gain = MIN_FLAGS_GAIN,
                   .judge = judge);
