#include "analysis/advice/code/compiling.h"
#include "analysis/advice/walk.h"
#include "analysis/model/calls/side_times.h"
#include "analysis/model/run/facts.h"

/* Of the nest's time. Many processors handle subnormal numbers at nearly full speed. */
#define NOTABLE_SUBNORMALS 0.25

static const struct issue_example example = {.c = {"u[i] = decay * u[i];",
                                                   "u[i] = decay * u[i];\n"
                                                   "if (fabs(u[i]) < 1e-30) u[i] = 0;"}};

static const struct issue_kind kind = {
    .name = "denormals",
    .title = "The loop computes on subnormal numbers",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_COMPUTE,
    .explanation =
        "Numbers under 1e-38 in single precision, or 2e-308 in double, are subnormal, or denormal. Many "
        "processors take over a hundred cycles for each multiplication that meets one. They arise where a "
        "field decays to nothing, or ahead of a wave that spreads into zeros.\n\n"
        "spot looks at the registers in each time sample. It reports a loop in which it found such numbers, "
        "if the loop is much slower than its instructions and its traffic explain.\n\n"
        "Have the processor flush them to zero. That changes only values which are that small. Or cut such "
        "values off yourself.",
    .example = &example,
};

static void judge(struct finding *finding)
{
    const struct loop_nest *nest = finding->nest;
    if (nest->first.subnormal_ns == 0 ||
        finding_verdict(finding).shares[LIMIT_SUBNORMALS] < NOTABLE_SUBNORMALS)
        return;
    finding_spare(finding, &(struct demands){.subnormal_ns = nest->first.subnormal_ns});
    const struct program_loop *loop = nest->main;
    struct issue *issue = finding_code_issue(finding, nest->in_library ? nest->root : loop, 0,
                                             loop_main_group(finding->report->run, loop, 0));
    struct demands normal = nest->first;
    normal.subnormal_ns = 0;
    issue->edit = g_strdup("flush");
    issue_add_evidence(issue,
                       "Samples found subnormal numbers in %s of the time of %s. It takes %s, where its "
                       "instructions and its traffic explain %s.",
                       AS_SHARE(side_times_of(finding->report, loop->code).subnormal_s / loop->work.time_s),
                       wording_loop(finding, loop), AS_SECONDS(nest->own_ns / 1e9),
                       AS_SECONDS(nests_modelled_ns(finding->nests, &normal) / 1e9));
    g_autoptr(GPtrArray) written = g_ptr_array_new();
    FOR_EACH_IN (loop->groups, const struct access_group, group)
        if (group->writes > MIN_FLOW_SHARE * loop->work.accesses &&
            !g_ptr_array_find(written, wording_data(finding, group), NULL))
            g_ptr_array_add(written, (void *)wording_data(finding, group));
    if (written->len)
        issue_add_evidence(issue, "It writes %s.", wording_list(finding, written));
    issue_add_advice(issue,
                     "Flush them to zero at the start of the program, before it makes threads: %s. Values "
                     "under 1e-38 in single precision, or 2e-308 in double, then become 0.",
                     compiling_of(finding->report, loop).is_fortran
                         ? "`call ieee_set_underflow_mode(.false.)`, from ieee_arithmetic"
                         : report_facts(finding->report)->processor->flush_to_zero);
    wording_show(finding, issue, NULL, NULL, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_SUBNORMALS, .levels = AT_TIMED_CORE, .judges_libraries = true,
                   .judge = judge);
