#include "analysis/advice/code/compiling.h"
#include "analysis/advice/code/subscripts.h"
#include "analysis/advice/walk.h"

#include <math.h>

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++) b[i] = a[i] / h;", "double per_h = 1 / h;\n"
                                                      "for (i = 0; i < n; i++) b[i] = a[i] * per_h;"},
    .fortran = {"b = a / h", "per_h = 1 / h\n"
                             "b = a * per_h"},
};

static const struct issue_kind kind = {
    .name = "repeated-division",
    .title = "The loop divides by the same number again and again",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_COMPUTE,
    .explanation = "A division takes about as long as ten multiplications, and a core does only one at a "
                   "time. A compiler may not replace it, since multiplying by a reciprocal can change the "
                   "last bit of the result.\n\n"
                   "spot reports an innermost loop whose divisor does not change from trip to trip, or "
                   "serves several times in one, if those divisions account for its measured time.\n\n"
                   "Compute the reciprocal once, before the loop, and multiply by it.",
    .example = &example,
};

static void judge(struct finding *finding)
{
    const struct program_loop *loop = finding->nest->main;
    const struct loop_code *code = loop_code_of(finding->report, loop);
    const struct prices *prices = finding->nests->prices;
    /* Other instructions or wider vectors still leave the divisions. */
    if (!code->main || (finding->nest->is_recoded && finding_verdict(finding).bound != LIMIT_DIVIDES))
        return;
    struct core_work after = code->work;
    double divisions = 0;
    bool are_all_steady = true;
    uint64_t first = 0;
    g_autoptr(GPtrArray) places = g_ptr_array_new();
    FOR_EACH_ELEMENT (code->main->operations, const struct machine_operation, operation)
        if ((operation->has_steady_divisor || operation->repeats_divisor) &&
            operation->row->kind == OPERATION_DIVIDE) {
            are_all_steady &= operation->has_steady_divisor;
            divisions += operation->executions * operation_lanes(operation);
            after.divide_ns -=
                operation->executions * core_divide_ns(prices, OPERATION_DIVIDE, operation_lanes(operation),
                                                       (double)operation->row->element_bytes);
            first = first ? first : operation->row->code;
            struct code_place place = code_place_of(finding->report->run, operation->row->code);
            if (!g_ptr_array_find(places, wording_place(finding, &place), NULL))
                g_ptr_array_add(places, (void *)wording_place(finding, &place));
        }
    const struct chain *chain = &code->chains.longest;
    if (!first || !compiling_of(finding->report, loop).optimizes)
        return;
    if (chain->has_steady_divisor)
        after.chain_ns *= 1 - fmin(chain->links[OPERATION_DIVIDE], 1) *
                                  (prices->ns[PRICE_DIVIDE_LATENCY] - prices->ns[PRICE_MULTIPLY_LATENCY]) /
                                  chain->trip_ns;
    finding_spare_core(finding, loop, &after);
    struct issue *issue =
        finding_code_issue(finding, loop, first, loop_main_group(finding->report->run, loop, first));
    issue_add_evidence(issue, "In %s, %s divisions are by a number that %s.", wording_loop(finding, loop),
                       AS_COUNT(divisions),
                       are_all_steady ? "stays the same throughout the loop"
                                      : "the loop has divided by just before");
    issue_add_evidence(issue, "They are at %s.", wording_list(finding, places));
    g_auto(GStrv) divisors = subscripts_divisors(wording_source_line(finding, first));
    if (divisors[0] && !divisors[1] && !g_ascii_isdigit(*divisors[0])) {
        g_free(issue->object);
        issue->object = g_strdup(divisors[0]);
    }
    issue_add_advice(issue,
                     "Compute the reciprocal of each such divisor %s, and multiply by it. That can change "
                     "the rounding of the last bit.",
                     are_all_steady ? "before the loop" : "only where it changes");
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_DIVISION, .levels = AT_TIMED_CORE, .judge = judge);
