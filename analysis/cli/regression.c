#include "analysis/cli/regression.h"

#include "analysis/base/units.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/scaling/comparison.h"
#include "common/quantity.h"

static bool check(const struct report *report, GError **error)
{
    const char *text = report_option(report, "fail-on-regression");
    double share;
    return !text || quantity_parse_percent(text, &share) ||
           report_refuse_usage(error, "--fail-on-regression %s: give a percentage, such as 5", text);
}

bool regression_judge(struct report *report, GError **error)
{
    const char *text = report_option(report, "fail-on-regression");
    struct report *runs[SIDES];
    double allowed;
    if (!text || !quantity_parse_percent(text, &allowed))
        return true;
    if (!comparison_choose(report, runs, error))
        return false;
    if (!runs[BEFORE])
        return report_refuse_input(error, "--fail-on-regression needs two runs, and the input has one");
    for (int side = 0; side < SIDES; side++) {
        const struct run_facts *facts = report_facts(runs[side]);
        if (!facts->is_complete)
            return report_refuse_input(error, "--fail-on-regression: run %s is incomplete", facts->id);
        if (RUN_LACKS(runs[side]->run, ranks, elapsed_ns))
            return report_refuse_input(error, "--fail-on-regression: the time of run %s is unknown",
                                       facts->id);
        if (facts->mode == MODE_FULL)
            report_warn(report, "--fail-on-regression: full mode distorts the time of run %s", facts->id);
    }
    /* Where trace windows fall is chance, which must not fail a build. */
    struct compared_times times = comparison_times(report, runs);
    double before_s = times.untraced_s[BEFORE], after_s = times.untraced_s[AFTER];
    bool is_corrected = before_s != times.elapsed_s[BEFORE] || after_s != times.elapsed_s[AFTER];
    return after_s <= before_s * (1 + allowed) ||
           report_refuse_input(error,
                               "regression: the elapsed time%s rose by %s, from %s to %s; %s is allowed",
                               is_corrected ? " without the cost of tracing" : "",
                               READABLE(after_s / before_s - 1, UNIT_RATIO), READABLE(before_s, UNIT_SECONDS),
                               READABLE(after_s, UNIT_SECONDS), READABLE(allowed, UNIT_RATIO));
}

static const struct report_option options[] = {
    {"fail-on-regression", "PERCENT", "exit with 1 if the run is more than this slower than the baseline"},
    {0}};

const struct option_group regression_options = {
    .name = "compare", .title = "Comparing two runs:", .options = options, .check = check};
