#include "analysis/advice/code/compiling.h"
#include "analysis/advice/code/rewrite.h"
#include "analysis/advice/code/subscripts.h"
#include "analysis/advice/walk.h"
#include "analysis/base/numbers.h"
#include "analysis/model/program/variable_names.h"

#include <string.h>

/* Where spot sees no obstacle, the compiler may have a good reason of its own. */
#define UNKNOWN_OBSTACLE_CHANCE 0.6

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++) sum += a[i] * b[i];", "#pragma omp simd reduction(+ : sum)\n"
                                                         "for (i = 0; i < n; i++) sum += a[i] * b[i];"},
    .fortran = {"do i = 1, n; total = total + a(i) * b(i)", "!$omp simd reduction(+ : total)\n"
                                                            "do i = 1, n; total = total + a(i) * b(i)"},
};

static const struct issue_kind kind = {
    .name = "not-vectorized",
    .title = "The loop computes on one number at a time",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_COMPUTE,
    .explanation =
        "One vector instruction computes on 2 to 16 numbers in the time that a scalar one takes for one. A "
        "compiler uses them only if it can prove that the result stays the same. It must add floating-point "
        "numbers in their order, load a value again if a store might have changed it, and let sqrt set "
        "errno.\n\n"
        "spot reports an innermost loop with regular accesses that is scalar, or adds up a sum one element "
        "at a time, if neither its instructions nor its addresses show that a trip needs an earlier one. The "
        "gain is what the cost model gives for the same loop in vectors.\n\n"
        "Remove the obstacle that the issue names. Allow a sum to be reordered, which changes its rounding. "
        "Load a value that does not change into a local variable. Keep fields in separate arrays. For many "
        "small problems, vectorise across the problems.",
    .example = &example,
};

struct obstacles {
    struct loop_shape shape;
    struct compiling compiling;
    struct vector_legality legal;
    bool has_sum, has_errno, has_fields;
    bool has_selections; /* branches around floating-point arithmetic */
    uint64_t idle_exit;
};

/* A macro can hide the access, and leave only its neighbour on the line. */
static bool invariant_has_text(const struct finding *finding, const struct vector_legality *legal)
{
    const char *text = variable_access_text(finding->report, legal->invariant_code);
    const char *index = variable_loop_index(finding->report, finding->nest->main->code);
    return text && !(index && subscripts_use(text, index));
}

static const char *name_invariant(struct finding *finding, const struct vector_legality *legal)
{
    if (invariant_has_text(finding, legal))
        return wording_access(finding, legal->invariant, legal->invariant_code);
    return wording_keep(finding, "the element of %s that stays the same",
                        wording_data(finding, legal->invariant));
}

/* "x, y" from the lines of the loop's sums, or "..." unless they all tell. */
static const char *name_sums(struct finding *finding, const struct chains *chains)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    for (unsigned i = 0; i < chains->sum_count; i++) {
        g_auto(GStrv) summed = subscripts_summed_variables(
            wording_source_line(finding, chains->sums[MIN(i, MAX_NAMED_SUMS - 1)]));
        for (char **name = summed; *name; name++)
            if (!g_ptr_array_find(names, wording_keep(finding, "%s", *name), NULL))
                g_ptr_array_add(names, (void *)wording_keep(finding, "%s", *name));
        if (!*summed || i >= MAX_NAMED_SUMS || names->len > chains->sum_count)
            return "...";
    }
    g_ptr_array_add(names, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)names->pdata);
    return *list && !chains_have(chains, CHAIN_EXTREME) ? wording_keep(finding, "%s", list) : "...";
}

static void describe(struct finding *finding, struct issue *issue, const struct obstacles *obstacles)
{
    const struct program_loop *loop = finding->nest->main;
    const struct loop_code *code = loop_code_of(finding->report, loop);
    double lanes = obstacles->compiling.vector_bytes / obstacles->shape.element_bytes;
    if (obstacles->has_sum)
        issue_add_evidence(issue,
                           "The compiler must keep the order of a %s in %s, so each of its terms waits for "
                           "the one before. A vector could take %.0f at once.",
                           chains_have(&code->chains, CHAIN_SUM) ? "sum" : "minimum or maximum",
                           wording_loop(finding, loop), lanes);
    else
        issue_add_evidence(
            issue, "In %s, %s trips of %.0f instructions work on one element each. A vector holds %.0f.",
            wording_loop(finding, loop), AS_COUNT(code->main->trips),
            code->main->instructions / code->main->trips, lanes);
    if (obstacles->legal.invariant)
        issue_add_evidence(issue,
                           "Every trip loads %s again, since one of the loop's stores might change it.",
                           name_invariant(finding, &obstacles->legal));
}

static void advise_on_invariant(struct finding *finding, struct issue *issue,
                                const struct vector_legality *legal)
{
    issue_add_advice(issue, "Hoist %s: load it into a local variable before the loop.",
                     name_invariant(finding, legal));
    if (legal->legality.verdict == LEGAL_IF_ADAPTED)
        issue_add_advice(issue,
                         "One trip does store to that element. Unless that store never changes its value, "
                         "split the loop after that trip, and load it again for the second part.");
}

static bool is_do_loop(const struct finding *finding)
{
    const char *line = wording_line_at(finding, &finding->nest->main->place);
    return line && g_regex_match_simple("\\bdo\\b", line, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static void advise_on_flags(struct finding *finding, struct issue *issue, const struct obstacles *obstacles,
                            bool needs_directive)
{
    const struct compiling *compiling = &obstacles->compiling;
    g_autoptr(GPtrArray) flags = g_ptr_array_new();
    g_autofree char *untrapped = build_lacking_flags(compiling->build, "-fno-trapping-math");
    if (needs_directive && !compiling_has(compiling, BUILD_OPENMP_SIMD))
        g_ptr_array_add(flags, "-fopenmp-simd");
    if (obstacles->has_selections && untrapped && compiling->build->compiler == COMPILER_GNU &&
        !compiling_has(compiling, BUILD_FAST_MATH))
        g_ptr_array_add(flags, untrapped);
    if (obstacles->has_errno)
        g_ptr_array_add(flags, "-fno-math-errno, which sqrt needs");
    if (flags->len)
        issue_add_advice(issue, "%s %s.",
                         compiling->build->features[BUILD_OPENMP_SIMD] == NOT_KNOWN ? "The build needs"
                                                                                    : "Compile with",
                         wording_list(finding, flags));
}

static void advise(struct finding *finding, struct issue *issue, const struct obstacles *obstacles)
{
    const struct compiling *compiling = &obstacles->compiling;
    const struct chains *chains = &loop_code_of(finding->report, finding->nest->main)->chains;
    const char *directive = compiling->is_fortran ? "!$omp simd" : "#pragma omp simd";
    const char *sums = name_sums(finding, chains);
    bool needs_directive = obstacles->has_sum || obstacles->has_selections ||
                           obstacles->shape.has_edge_tests ||
                           !(obstacles->legal.invariant || obstacles->idle_exit) || !compiling->vectorizes;
    if (compiling->is_fortran && needs_directive && !is_do_loop(finding))
        issue_add_advice(issue, "If this is an array expression, first write it as a `do` loop.");
    if (obstacles->legal.invariant)
        advise_on_invariant(finding, issue, &obstacles->legal);
    struct code_place exit = code_place_of(finding->report->run, obstacles->idle_exit);
    if (obstacles->idle_exit)
        issue_add_advice(
            issue,
            "The test at %s can end the loop early, but hardly ever does. If it only guards against an "
            "error, let it "
            "add to a count, and act on that after the loop.",
            wording_place(finding, &exit));
    if (obstacles->shape.has_edge_tests)
        issue_add_advice(issue, "Every trip tests the index, for a few elements that are special, such as "
                                "the first or last element or the diagonal. Split the loop at those, treat "
                                "them as the tests did, and drop the tests from the parts.");
    if (obstacles->has_selections)
        issue_add_advice(
            issue, "Where it branches on its data, compute the terms for every element, and select with %s.",
            compiling->is_fortran ? "`merge`" : "`?:`");
    if (obstacles->has_fields)
        issue_add_advice(
            issue, "Keep each field that it uses in an array of its own, so that one load fills a vector.");
    bool reduces = chains_have(chains, CHAIN_SUM) || chains_have(chains, CHAIN_EXTREME) ||
                   chains_have(chains, CHAIN_INTEGER_SUM);
    /* gcc 12 accepts an array's element in the clause, and computes a wrong sum. */
    if (obstacles->legal.accumulator || (reduces && (*sums == '.' || chains->longest.is_through_memory)))
        issue_add_advice(issue, "Accumulate in plain local variables, never in an element of an array, and "
                                "store them after the loop.");
    if (reduces)
        issue_add_advice(issue, "Put `%s reduction(%s : %s)` before the loop%s%s.%s", directive,
                         chains_have(chains, CHAIN_EXTREME) ? "max" : "+", sums,
                         *sums == '.' ? ", naming each of them" : "",
                         chains_have(chains, CHAIN_EXTREME) ? ", with `min` for a minimum and `+` for a sum"
                                                            : "",
                         chains_have(chains, CHAIN_SUM) ? " That changes the rounding of the sum." : "");
    else if (needs_directive)
        issue_add_advice(issue, "Put `%s` before the loop, with its temporary variables private.", directive);
    advise_on_flags(finding, issue, obstacles, needs_directive);
    wording_add_legality(finding, issue, &obstacles->legal.legality);
    wording_show(finding, issue, NULL, &example, 0);
}

static bool repeats_divisors(const struct loop_code *code)
{
    FOR_EACH_ELEMENT (code->main->operations, const struct machine_operation, operation)
        if (operation->repeats_divisor)
            return true;
    return false;
}

static void judge(struct finding *finding)
{
    const struct program_loop *loop = finding->nest->main;
    struct obstacles obstacles = {.shape = rewrite_shape(finding->report, loop)};
    const struct loop_shape *shape = &obstacles.shape;
    if (finding->nest->is_recoded || !shape_suits_vectors(shape) ||
        (shape->lanes > 1 && !shape->has_ordered_sum))
        return;
    obstacles.compiling = compiling_of(finding->report, loop);
    obstacles.legal = legality_of_vectors(finding->report, loop);
    obstacles.has_sum = shape->has_ordered_sum;
    obstacles.has_errno = shape->checks_roots && !compiling_has(&obstacles.compiling, BUILD_NO_MATH_ERRNO);
    obstacles.has_fields = shape->fields > MOST;
    obstacles.has_selections = shape->has_choices && shape->has_floats && !shape->has_edge_tests;
    bool is_worth_masking = obstacles.has_selections && !obstacles.has_fields &&
                            loop_code_of(finding->report, loop)->work.divide_ns > 0;
    obstacles.idle_exit = loop_code_of(finding->report, loop)->chains.idle_exit;
    if (obstacles.idle_exit && (!shape->has_floats || loop->work.writes == 0))
        return;
    bool is_known = obstacles.idle_exit || obstacles.has_sum || obstacles.has_errno || obstacles.has_fields ||
                    obstacles.legal.invariant || shape->has_edge_tests;
    /* Fewer divisions are a surer gain than vectors that the compiler declined for a reason of its own. */
    if (!is_known && repeats_divisors(loop_code_of(finding->report, loop)))
        return;
    /* A sum's waits go, whatever else takes time. */
    bool has_found_cause = !finding_is_unexplained(finding) ||
                           (obstacles.has_sum && finding_verdict(finding).shares[LIMIT_CHAIN] >= CHAIN_BOUND);
    if (!obstacles.compiling.optimizes || obstacles.compiling.build->checks ||
        obstacles.legal.legality.verdict == LEGAL_NOT || (!is_known && !shape->has_floats) ||
        (shape->has_choices && !obstacles.has_sum && !shape->has_edge_tests && !is_worth_masking) ||
        !has_found_cause)
        return;
    struct core_work after = rewrite_work(
        finding->report, loop,
        (struct rewrite){.vector_bytes = obstacles.compiling.vector_bytes,
                         .chain = CHAIN_IN_VECTORS,
                         .single_share = shape->irregular + (obstacles.has_fields ? 0 : shape->fields)});
    finding_recode(finding, loop, &after);
    finding->chance = is_known && !shape->has_choices ? 1 : UNKNOWN_OBSTACLE_CHANCE;
    struct issue *issue =
        finding_code_issue(finding, loop, 0,
                           obstacles.legal.invariant ? obstacles.legal.invariant
                                                     : loop_main_group(finding->report->run, loop, 0));
    uint64_t marked = obstacles.legal.invariant && invariant_has_text(finding, &obstacles.legal)
                          ? obstacles.legal.invariant_code
                      : obstacles.has_sum ? loop_code_of(finding->report, loop)->chains.longest.code
                                          : 0;
    finding_mark(finding, marked);
    const char *sums = name_sums(finding, &loop_code_of(finding->report, loop)->chains);
    if (obstacles.has_sum && !strpbrk(sums, ".,")) {
        g_free(issue->object);
        issue->object = g_strdup(sums);
    }
    describe(finding, issue, &obstacles);
    advise(finding, issue, &obstacles);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_VECTORS, .levels = AT_NO_LEVEL, .judge = judge);
