#include "analysis/page/trust.h"

#include "analysis/base/numbers.h"
#include "analysis/model/calls/call_tree.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/run/default_run.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/incompleteness.h"
#include "analysis/model/run/missing_lines.h"
#include "analysis/model/run/names.h"
#include "analysis/model/run/placement.h"
#include "analysis/model/run/suspension.h"

/* Below this a run is mostly start-up, and holds too few windows for the large caches. */
#define SHORT_RUN_S 10.0
/* With fewer samples, a share of the time is uncertain by over 5 points. */
#define FEW_TIME_SAMPLES 400
/* Missing counts matter for this share of the work. */
#define NOTABLE_UNCOVERED_SHARE 0.1
/* Recording that covers less of the run was limited on purpose. */
#define WHOLE_RUN_SHARE 0.95
/* Threads that wait this long for a CPU make each other wait too; at the second share that spoils the
 * verdict. */
#define NOTABLE_PREEMPTION 0.1
#define RUINOUS_PREEMPTION 0.25
/* Less CPU time than this is too little for samples anyway. */
#define LEAST_DOUBT_S 0.05
/* Time in spot's wrappers distorts the shares from here on. */
#define NOTABLE_OWN_SHARE 0.15
#define LEAST_OWN_S 0.5
#define MAX_NOTES 6
/* Outranks every finding, whose weights are shares. */
#define FIRST_WEIGHT 2
/* A program that mostly sleeps has few samples too, and its waits are then the news. */
#define TOO_SHORT_WEIGHT 0.1

static void check_suspension(struct report *report, struct page *page)
{
    struct suspension suspension = suspension_of(report->run);
    if (suspension_is_uneven(suspension, report_running_s(report)))
        page_add_verdict(
            page, FIRST_WEIGHT,
            "Part of the job was suspended for %s. Ranks that ran on will have waited for it, which "
            "inflates their time in MPI.",
            READABLE(suspension.longest_s, UNIT_SECONDS));
    else if (suspension.longest_s > 0)
        page_add_caveat(page, "The job was suspended for %s, which is in the elapsed time but in no other.",
                        READABLE(suspension.longest_s, UNIT_SECONDS));
}

static void check_length(struct report *report, struct page *page)
{
    const struct run_facts *facts = report_facts(report);
    bool is_limited = facts->recorded_s < WHOLE_RUN_SHARE * report_running_s(report);
    page_add_check(page, "Run length",
                   "How long spot was recording. A minute or more gives the best figures.",
                   facts->is_complete && (facts->recorded_s >= SHORT_RUN_S || facts->mode != MODE_SAMPLE),
                   "%s recorded, %s", READABLE(facts->recorded_s, UNIT_SECONDS),
                   facts->is_complete ? "complete" : "incomplete");
    if (is_limited)
        page_add_caveat(page, "Recording was limited to %s of the run's %s.",
                        READABLE(facts->recorded_s, UNIT_SECONDS), READABLE(facts->elapsed_s, UNIT_SECONDS));
    if (facts->no_samples)
        page_add_verdict(page, FIRST_WEIGHT, "%s", facts->no_samples);
    else if (facts->is_too_short)
        page_add_verdict(page, TOO_SHORT_WEIGHT, "The program computed too briefly to judge its code. %s",
                         is_limited ? "Record more of the run."
                                    : "Profile a longer run, or set SPOT_MODE=full.");
    else if (facts->mode == MODE_FULL)
        page_add_caveat(page, "Full mode slows the program, so all times are distorted. Take them from a run "
                              "in the default mode.");
    else if (facts->samples < FEW_TIME_SAMPLES)
        page_add_caveat(
            page, "With so few samples the shares of time are rough. Profile a run of a minute or more.");
    else if (facts->mode == MODE_SAMPLE && facts->recorded_s < SHORT_RUN_S)
        page_add_caveat(page, "The run is short, so the windows that look at memory saw little of it. "
                              "Profile one of a minute or more, or set SPOT_MODE=full.");
}

static void check_samples(struct report *report, struct page *page)
{
    const struct run_facts *facts = report_facts(report);
    double windows = 0;
    FOR_EACH_ROW (report->run, windows, row)
        if (report_keeps(report, row->rank, row->thread))
            windows += (double)row->trace_windows;
    g_autofree char *traces = facts->mode == MODE_SAMPLE
                                  ? g_strdup_printf(", %.0f trace window%s", windows, windows == 1 ? "" : "s")
                                  : g_strdup("");
    page_add_check(page, "Samples",
                   "Times rest on timer samples, and cache figures on windows that trace memory accesses.",
                   facts->samples >= FEW_TIME_SAMPLES, "%.0f time sample%s%s", facts->samples,
                   facts->samples == 1 ? "" : "s", traces);
}

static void check_doubts(struct report *report, struct page *page)
{
    const struct time_doubts *doubts = report_time_doubts(report);
    double notable_s = doubts->doubtful_s / 3;
    if (none_or_unknown(notable_s) || report_facts(report)->no_samples || doubts->doubtful_s < LEAST_DOUBT_S)
        return;
    if (doubts->lockstep_s > notable_s)
        page_add_caveat(
            page,
            "The program keeps step with the kernel's tick, as a loop that is paced by the clock "
            "does, so samples meet it at the same places. Up to %s may belong to other functions. "
            "Profile it without the pacing, or with a period such as 7.3 ms.",
            READABLE(doubts->lockstep_s, UNIT_SECONDS));
    if (doubts->unplaced_s > notable_s)
        page_add_caveat(
            page,
            "No sample met %s of CPU time, which is shown as (unattributed). Threads that run only "
            "between the kernel's ticks cause that.",
            READABLE(doubts->unplaced_s, UNIT_SECONDS));
    if (doubts->unprofiled_s > notable_s)
        page_add_caveat(page,
                        "Threads that spot does not follow took %s of CPU time, shown as (other threads).",
                        READABLE(doubts->unprofiled_s, UNIT_SECONDS));
}

static void check_own_time(struct report *report, struct page *page)
{
    double own_s = 0;
    FOR_EACH_ROW (report->run, samples, sample)
        if (report_keeps(report, sample->rank, sample->thread) &&
            place_of_code(report->run, sample->code).module_kind == MODULE_SPOT)
            own_s += (double)sample->time_ns / 1e9;
    double share = share_or_zero(own_s, report_facts(report)->sampled_s);
    if (share >= NOTABLE_OWN_SHARE && own_s >= LEAST_OWN_S)
        page_add_caveat(page,
                        "spot's own code took %s of the time, as the program very often calls a function "
                        "that spot follows. That distorts the other shares.",
                        READABLE(share, UNIT_RATIO));
}

static void check_coverage(struct report *report, struct page *page)
{
    struct windows_row sum = {0};
    FOR_EACH_ROW (report->run, windows, row)
        if (report_keeps(report, row->rank, row->thread))
            row_add(TABLE_windows, &sum, row);
    double share = (double)sum.uncovered_ns / (double)(sum.uncovered_ns + sum.covered_ns);
    if (share >= NOTABLE_UNCOVERED_SHARE && sum.count_windows + sum.trace_windows > 0 &&
        !report_facts(report)->is_too_short)
        page_add_caveat(
            page, "Accesses, FLOPs and fetches leave out %s of the work. %s", READABLE(share, UNIT_RATIO),
            sum.gaps ? "spot does not follow code that is made at run time, can be changed or cannot be read."
                     : "It ran too briefly for windows to measure it. Profile a longer run, or set "
                       "SPOT_MODE=count.");
}

static void check_binding(struct report *report, struct page *page)
{
    static const char help[] =
        "A thread that moves to another core leaves its caches behind. Bind ranks with the "
        "launcher, and threads with OMP_PLACES=cores.";
    int widest = placement_widest_binding(report), core_cpus = 1;
    FOR_EACH_ROW (report->run, caches, cache)
        if (cache->level == 1)
            core_cpus = MAX(core_cpus, (int)cache->cpus);
    if (widest > core_cpus)
        page_add_check(page, "Binding", help, report_facts(report)->cores < 2,
                       "threads free to move among %d CPUs", widest);
    else if (widest > 0)
        page_add_check(page, "Binding", help, true, "threads bound to cores");
}

static void check_preemption(struct report *report, struct page *page)
{
    const struct call_figures *total = &report_call_tree(report)->root->total;
    double share = total->preempted_s / (total->preempted_s + total->cpu_s);
    if (report_facts(report)->is_too_short || below_or_unknown(share, NOTABLE_PREEMPTION))
        return;
    g_autofree char *text =
        g_strdup_printf("Threads waited for a CPU for %s of the time in which they could run: other work "
                        "shared the cores, or there were too few.%s",
                        READABLE(share, UNIT_RATIO),
                        report_facts(report)->cores > 1 ? " That inflates the waits in MPI and OpenMP." : "");
    if (share >= RUINOUS_PREEMPTION && report_facts(report)->cores > 1)
        page_add_verdict(page, FIRST_WEIGHT, "%s", text);
    else
        page_add_caveat(page, "%s", text);
}

static void check_lines(struct report *report, struct page *page)
{
    double named_s = 0, work_s = report_facts(report)->work_s;
    FOR_EACH_ROW (report->run, samples, sample)
        if (sample->activity == ACTIVITY_WORK && report_keeps(report, sample->rank, sample->thread) &&
            place_of_code(report->run, sample->code).line)
            named_s += (double)sample->time_ns * 1e-9;
    if (work_s > 0 && !report_facts(report)->is_too_short)
        page_add_check(page, "Debug information", "Source lines come from the debug information of a binary.",
                       named_s >= work_s / 2, "source lines for %.0f %% of the work", 100 * named_s / work_s);
    g_autoptr(GPtrArray) causes = missing_lines_describe(report);
    FOR_EACH_IN (causes, const char, cause)
        page_add_caveat(page, "%s", cause);
}

static void pass_on_notes(const struct run *run, const struct run_facts *facts, struct page *page)
{
    size_t count = 0;
    FOR_EACH_ROW (run, notes, note) {
        const char *message = run_text(run, note->message);
        if (*message && g_strcmp0(message, facts->no_samples) != 0 && count++ < MAX_NOTES)
            page_add_caveat(page, "%s%s", message, g_str_has_suffix(message, ".") ? "" : ".");
    }
    if (count > MAX_NOTES)
        page_add_caveat(page, "The profile's table `notes` has %zu more such remarks.", count - MAX_NOTES);

    g_autoptr(GString) tables = g_string_new(NULL);
    FOR_EACH_ROW (run, overflows, overflow)
        g_string_append_printf(tables, "%s%s", tables->len ? ", " : "", run_text(run, overflow->table));
    if (tables->len)
        page_add_caveat(page,
                        "Some of spot's tables filled up (%s). Totals hold, but part of them has no place "
                        "in the code.",
                        tables->str);
}

static void mention_other_runs(const struct report *report, struct page *page)
{
    if (report->runs->len < 2)
        return;
    g_autofree char *others = default_run_describe_others(report->runs, report->run);
    page_add_caveat(
        page,
        "This is one of %u runs in the profile. Not shown: %s. --view runs lists them, and --run picks one.",
        report->runs->len, others);
}

void trust_add_caveats(struct report *report, struct page *page)
{
    g_autofree char *incompleteness = incompleteness_describe(report->run);
    if (incompleteness)
        page_add_verdict(page, FIRST_WEIGHT, "%s", incompleteness);
    check_length(report, page);
    check_suspension(report, page);
    mention_other_runs(report, page);
    check_samples(report, page);
    check_doubts(report, page);
    check_own_time(report, page);
    check_coverage(report, page);
    check_lines(report, page);
    check_binding(report, page);
    check_preemption(report, page);
    if (report_facts(report)->has_hidden_waits)
        page_add_caveat(page, "Threads wait in code that reports nothing to spot, such as a statically "
                              "linked OpenMP runtime. Their waiting is estimated from the time that they "
                              "spun or slept. Link the runtime dynamically to have it measured.");
    if (report->rank != EVERY_ID || report->thread != EVERY_ID)
        page_add_caveat(
            page,
            "Elapsed time, efficiencies and the issues about parallel execution are those of the whole run.");
    pass_on_notes(report->run, report_facts(report), page);
}
