#include "analysis/advice/code/compiling.h"
#include "analysis/advice/code/rewrite.h"
#include "analysis/advice/code/subscripts.h"
#include "analysis/advice/walk.h"
#include "analysis/base/numbers.h"

#include <string.h>

#define CHAINS_TOGETHER 4        /* enough to hide most latencies, and few enough for the registers */
#define INTERLEAVING_WORK 1.2    /* more instructions, for the edges and the extra addresses */
#define WAVEFRONT_INSTRUCTIONS 3 /* in each trip, to test for the ends and to load its neighbour again */
#define MIN_SPARED_LINKS 0.25    /* of a chain's time, for regrouping to be worth it */
#define MIN_SUMMED_ELEMENTS 32   /* in a run; partial sums do not pay for fewer */

static const struct issue_example side_by_side = {
    .c = {"for (r = 0; r < rows; r++)\n"
          "    for (i = 1; i < n; i++) x[r][i] = f(x[r][i - 1]);",
          "for (rr = 0; rr < rows; rr += @N@)\n"
          "    for (i = 1; i < n; i++)\n"
          "        for (r = rr; r < rr + @N@; r++) x[r][i] = f(x[r][i - 1]);"},
    .fortran = {"do r = 1, rows\n"
                "  do i = 2, n; x(i, r) = f(x(i - 1, r))",
                "do rr = 1, rows, @N@\n"
                "  do i = 2, n\n"
                "    do r = rr, rr + @N@ - 1; x(i, r) = f(x(i - 1, r))"},
};

static const struct issue_example wavefront = {
    .c = {"for (y...) for (x...) update(y, x);",
          "for (y = 1; y < rows; y += @N@)\n"
          "    for (front = 1; front < n + @N@ * lag; front++)\n"
          "        for (k = 0; k < @N@; k++)\n"
          "            if (inside(front - k * lag)) update(y + k, front - k * lag);"},
    .fortran = {"do y...; do x...; call update(x, y)",
                "do y = 2, rows, @N@\n"
                "  do front = 2, n + @N@ * lag\n"
                "    do k = 0, @N@ - 1\n"
                "      if (inside(front - k * lag)) call update(front - k * lag, y + k)"},
};

static const struct issue_kind kind = {
    .name = "dependency-chain",
    .title = "Each trip waits for the result of the one before",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_COMPUTE,
    .explanation =
        "A core can start several operations in every cycle, but each takes 3 to 20 cycles to finish. In a "
        "recurrence every trip needs the last one's result, so the core mostly waits. Vectors do not change "
        "that.\n\n"
        "spot finds the longest chain of instructions from one trip to the next, through registers and "
        "through memory. It reports a loop in which that chain accounts for the measured time, if there is "
        "other work that could fill the waits.\n\n"
        "Advance several independent chains side by side: rows, systems or particles. If each row needs the "
        "row before it, let it follow a few elements behind, as a wavefront. Both give exactly the same "
        "result. A long sum can be split into partial sums, and a linear recurrence regrouped so that the "
        "previous element comes last. These change the rounding.",
    .example = &side_by_side,
    .other_examples = {&wavefront},
    .example_number = CHAINS_TOGETHER,
};

static const char *list_links(struct finding *finding, const struct chain *chain)
{
    static const char *const names[OPERATION_KINDS] = {[OPERATION_INTEGER] = "integer operation",
                                                       [OPERATION_INTEGER_MULTIPLY] =
                                                           "integer multiplication",
                                                       [OPERATION_INTEGER_DIVIDE] = "integer division",
                                                       [OPERATION_ADD] = "addition",
                                                       [OPERATION_MULTIPLY] = "multiplication",
                                                       [OPERATION_FMA] = "multiply-add",
                                                       [OPERATION_DIVIDE] = "division",
                                                       [OPERATION_ROOT] = "square root",
                                                       [OPERATION_EXTREME] = "comparison",
                                                       [OPERATION_CONVERT] = "conversion"};
    g_autoptr(GPtrArray) links = g_ptr_array_new();
    for (int link = OPERATION_KINDS; link-- > 0;) {
        long count = lround(chain->links[link]);
        if (names[link] && count > 0)
            g_ptr_array_add(
                links, (void *)wording_keep(finding, "%ld %s%s", count, names[link], count > 1 ? "s" : ""));
    }
    if (chain->is_through_memory)
        g_ptr_array_add(links, "a store and load");
    return links->len ? wording_list(finding, links) : "its operations";
}

/* The variable that the chain updates at its end, or else the one that its slowest step assigns. */
static char *name_carrier(const struct finding *finding, const struct chain *chain)
{
    const char *last = wording_source_line(finding, chain->last_code);
    g_auto(GStrv) summed = subscripts_summed_variables(last);
    if (g_strv_length(summed) == 1)
        return g_strdup(*summed);
    if (chain->kind != CHAIN_RECURRENCE)
        return NULL;
    g_autofree char *assigned = subscripts_assigned_variable(last);
    return assigned && subscripts_use(strchr(last, '='), assigned)
               ? g_steal_pointer(&assigned)
               : subscripts_assigned_variable(wording_source_line(finding, chain->code));
}

static struct issue *start_issue(struct finding *finding, struct core_work after)
{
    const struct program_loop *loop = finding->nest->main;
    const struct chain *chain = &loop_code_of(finding->report, loop)->chains.longest;
    finding_recode(finding, loop, &after);
    struct issue *issue = finding_code_issue(finding, loop, chain->code,
                                             loop_main_group(finding->report->run, loop, chain->code));
    g_autofree char *carrier = name_carrier(finding, chain);
    if (carrier) {
        g_free(issue->object);
        issue->object = g_strdup(carrier);
    }
    issue_add_evidence(
        issue,
        "As compiled, each trip of %s waits for the one before: a chain of %s takes %s. That accounts for "
        "%s of the loop's time.",
        wording_loop(finding, loop), list_links(finding, chain), AS_SECONDS(chain->trip_ns / 1e9),
        AS_SHARE(finding_verdict(finding).shares[LIMIT_CHAIN]));
    if (carrier)
        issue_add_evidence(issue, "The chain runs through `%s`.", carrier);
    return issue;
}

static bool has_several_exits(const struct machine_body *body)
{
    int exits = 0;
    FOR_EACH_ELEMENT (body->operations, const struct machine_operation, operation)
        exits += operation->row->traits & OPERATION_LEAVES && operation->executions > body->runs;
    return exits > 1;
}

static void advise_rows(struct finding *finding, struct core_work after, const struct rows_legality *legal)
{
    const struct program_loop *loop = finding->nest->main;
    const struct program_loop *rows = loop->parent ? loop->parent : finding->nest->calling_loop;
    after.chain_ns /= CHAINS_TOGETHER;
    after.instructions *= INTERLEAVING_WORK;
    /* A recurrence in vectors is one for which the compiler has already put several rows side by side. */
    long together = CHAINS_TOGETHER * (loop_code_of(finding->report, loop)->chains.longest.is_in_vectors
                                           ? lround(rewrite_shape(finding->report, loop).lanes)
                                           : 1);
    bool trails = legal->legality.verdict == LEGAL_IF_ADAPTED;
    after.instructions += trails ? WAVEFRONT_INSTRUCTIONS * after.trips : 0;
    after.loads += trails ? after.trips : 0;
    struct issue *issue = start_issue(finding, after);
    issue->edit = g_strdup(rows->id);
    finding_set_other(issue, rows, &rows->place);
    issue_add_advice(issue,
                     "Advance %ld trips of %s side by side in each loop inside it, with their own copies of "
                     "its variables and work arrays.",
                     together, wording_loop(finding, rows));
    if (has_several_exits(loop_code_of(finding->report, loop)->main))
        issue_add_advice(issue,
                         "Go on until all have ended, and leave the values of one that has as they are.");
    if (trails)
        issue_add_advice(issue, "Make them a wavefront, each %.0f element%s behind the one before, as %s.",
                         legal->lag, legal->lag == 1 ? "" : "s",
                         wording_dependence(finding, &legal->legality));
    wording_add_legality(finding, issue, &legal->legality);
    wording_show(finding, issue, loop->parent, trails ? &wavefront : &side_by_side, together);
}

static void advise_partial_sums(struct finding *finding, struct core_work after, const struct chain *chain)
{
    const struct loop_code *code = loop_code_of(finding->report, finding->nest->main);
    after.chain_ns =
        code->main->trips * finding->nests->prices->ns[PRICE_ADD_LATENCY] / CHAINS_TOGETHER *
        (chain->links[OPERATION_ADD] + chain->links[OPERATION_FMA] + chain->links[OPERATION_EXTREME]);
    struct issue *issue = start_issue(finding, after);
    issue_add_advice(issue,
                     "Keep %d partial results in local variables, each for every fourth %s, and combine them "
                     "after the loop.%s",
                     CHAINS_TOGETHER, chain->is_in_vectors ? "vector of elements" : "element",
                     chain->kind == CHAIN_SUM ? " That changes the rounding of the sum." : "");
    wording_show(finding, issue, NULL, NULL, 0);
}

/* Of each element's arithmetic, one addition and one scaling must stay on the chain. */
static void advise_regrouping(struct finding *finding, struct core_work after, const struct chain *chain)
{
    const double *ns = finding->nests->prices->ns, *links = chain->links;
    double fused = fmin(links[OPERATION_FMA], chain->stores);
    double spared_ns =
        fmax(links[OPERATION_ADD] - (chain->stores - fused), 0) * ns[PRICE_ADD_LATENCY] +
        fmax(links[OPERATION_MULTIPLY] - (chain->stores - fused), 0) * ns[PRICE_MULTIPLY_LATENCY] +
        (links[OPERATION_FMA] - fused) * ns[PRICE_FMA_LATENCY];
    if (!chain->is_linear || chain->stores == 0 || spared_ns < MIN_SPARED_LINKS * chain->trip_ns)
        return;
    after.chain_ns *= 1 - spared_ns / chain->trip_ns;
    struct issue *issue = start_issue(finding, after);
    issue_add_advice(issue, "Regroup the expression as `rest + factor * previous`, where `previous` is the "
                            "element that the trip before computed, and "
                            "`rest` holds all terms that do not depend on it. That changes the rounding.");
    wording_show(finding, issue, NULL, NULL, 0);
}

static void judge(struct finding *finding)
{
    const struct program_loop *loop = finding->nest->main;
    const struct loop_code *code = loop_code_of(finding->report, loop);
    const struct chain *chain = &code->chains.longest;
    if (finding->nest->is_recoded || chain->kind <= CHAIN_INTEGER_SUM || chain->kind == CHAIN_CHASE ||
        nest_share(finding->nests, finding->nest) < MIN_NEST_SHARE ||
        !compiling_of(finding->report, loop).optimizes ||
        finding_verdict(finding).shares[LIMIT_CHAIN] < CHAIN_BOUND)
        return;
    if (chain->kind != CHAIN_RECURRENCE) {
        if (rewrite_shape(finding->report, loop).run_elements >= MIN_SUMMED_ELEMENTS)
            advise_partial_sums(finding, code->work, chain);
        return;
    }
    struct rows_legality legal = legality_of_rows_together(finding->report, loop);
    /* What else the loop around does can wait for runs that compute in registers alone, but one that starts
     * from the result of the last cannot. */
    if (loop->parent && or_else(loop->work.accesses, 0) <= code->local_accesses + code->main->runs)
        legal.legality.verdict = code->chains.has_separate_runs ? LEGAL_SEEMINGLY : LEGAL_NOT;
    /* Trips of a loop in the caller can run side by side if it could just as well be innermost. */
    if (!loop->parent && finding->nest->calling_loop &&
        legality_of_interchange(finding->report, loop, finding->nest->calling_loop).legality.verdict ==
            LEGAL_SEEMINGLY)
        legal.legality.verdict = LEGAL_SEEMINGLY;
    if (chain->restarts && legal.legality.verdict != LEGAL_NOT &&
        (loop->parent || legal.legality.verdict == LEGAL_SEEMINGLY))
        advise_rows(finding, code->work, &legal);
    else
        advise_regrouping(finding, code->work, chain);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_CHAIN, .levels = AT_TIMED_CORE, .judge = judge);
