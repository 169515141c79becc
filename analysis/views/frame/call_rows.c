#include "analysis/views/frame/call_rows.h"

#include "analysis/base/numbers.h"
#include "analysis/model/cache/count_errors.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/run/facts.h"
#include "profile/spread.h"

#include <string.h>

/* Fewer samples without a whole path than this are not worth a note. */
#define NOTABLE_INCOMPLETE_SHARE 0.01

/* A count that rests on this many calls is good to a tenth. */
#define FAIR_SEEN_CALLS 100

/* Times that fall short of the run's by less than this need no explanation. */
#define NOTABLE_TRACED_SHARE 0.05

static void judge_counts(struct call_rows *rows)
{
    const struct run *run = rows->report->run;
    enum mode mode = report_facts(rows->report)->mode;
    double seen_ns = 0, covered_ns = 0;
    bool has_overflowed = FIND_ROW(run, overflows, .table = text_id("calls", strlen("calls")));
    rows->counts_are_exact = (mode == MODE_COUNT || mode == MODE_FULL) && !has_overflowed;
    FOR_EACH_ROW (run, windows, window) {
        if (!report_keeps(rows->report, window->rank, window->thread))
            continue;
        rows->counts_are_exact &= window->gaps == 0;
        seen_ns += (double)window->count_ns;
        covered_ns += (double)window->covered_ns;
    }
    rows->counted_share = mode == MODE_SAMPLE && covered_ns > 0 ? seen_ns / covered_ns : 1;
}

static void add_notes(const struct call_rows *rows)
{
    const struct call_tree *tree = rows->tree;
    double incomplete = tree->incomplete_samples / tree->root->total.samples;
    if (incomplete >= NOTABLE_INCOMPLETE_SHARE)
        sheet_add_note(
            rows->sheet,
            "For %s of the samples some callers are not known: the code has no unwind data, runs on a "
            "stack of its own, or is nested too deeply.",
            READABLE(incomplete, UNIT_RATIO));
    double traced_s = report_time_doubts(rows->report)->traced_s;
    if (traced_s >= NOTABLE_TRACED_SHARE * tree->root->total.cpu_s && tree->root->total.cpu_s > 0)
        sheet_add_note(rows->sheet,
                       "Left out are %s of CPU time in trace windows, and the waits that they caused; "
                       "SPOT_MODE=time has no windows.",
                       READABLE(traced_s, UNIT_SECONDS));
    if (ROW_COUNT(rows->report->run, calls) > 0 && report_facts(rows->report)->mode == MODE_SAMPLE &&
        rows->counted_share > 0 && sheet_find_column(rows->sheet, "calls") >= 0)
        sheet_add_note(rows->sheet,
                       "Calls are scaled up from %s of the run, so counts below %s are rough; "
                       "SPOT_MODE=count gives exact ones.",
                       READABLE(rows->counted_share, UNIT_RATIO),
                       READABLE(round(FAIR_SEEN_CALLS / rows->counted_share), UNIT_COUNT));
    if (tree->has_energy && sheet_find_column(rows->sheet, "energy_j") >= 0)
        sheet_add_note(
            rows->sheet,
            "Energy is measured for each whole node, other jobs included, and apportioned by the samples.");
}

static void add_split_rows(struct call_rows rows, void (*add_rows)(const struct call_rows *rows))
{
    struct report *report = rows.report;
    g_autoptr(GHashTable) done_ranks = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH_ROW (report->run, threads, thread) {
        if (!report_keeps(report, thread->rank, thread->thread) ||
            (report->by == SPLIT_RANK && !g_hash_table_add(done_ranks, (void *)&thread->rank)))
            continue;
        rows.selection.rank = thread->rank;
        rows.selection.thread = report->by == SPLIT_THREAD ? thread->thread : report->thread;
        struct call_tree *tree = call_tree_create(report->run, rows.selection);
        rows.tree = tree;
        add_rows(&rows);
        call_tree_destroy(tree);
    }
}

bool call_rows_fill(struct report *report, struct sheet *sheet,
                    void (*add_rows)(const struct call_rows *rows))
{
    bool is_split = report->by == SPLIT_RANK || report->by == SPLIT_THREAD;
    view_add_split_columns(report, sheet, sheet_column_at(sheet, 0)->name);
    if (report->run->folded && (is_split || report->rank != EVERY_ID)) {
        sheet_set_unavailable(sheet,
                              "A merged run of more than %d ranks keeps only the sum of their call paths. "
                              "Report on the files of the ranks in question.",
                              DETAILED_RANKS);
        return false;
    }
    struct call_rows rows = {.report = report,
                             .sheet = sheet,
                             .tree = report_call_tree(report),
                             .selection = {report->rank, report->thread}};
    if (rows.tree->functions->len == 0) {
        sheet_set_unavailable(sheet,
                              "The run has no samples and no waits: it was too short, or it was paused.");
        return false;
    }
    judge_counts(&rows);
    if (is_split)
        add_split_rows(rows, add_rows);
    else
        add_rows(&rows);
    add_notes(&rows);
    return true;
}

struct sheet_row *call_rows_add(const struct call_rows *rows)
{
    return view_add_split_row(rows->sheet, rows->selection.rank, rows->selection.thread);
}

struct sheet_row *call_rows_add_traced(const struct call_rows *rows, const char *name_column)
{
    const struct call_selection *chosen = &rows->selection;
    double traced_s = 0;
    FOR_EACH_ROW (rows->report->run, windows, window)
        if ((chosen->rank == EVERY_ID || chosen->rank == window->rank) &&
            (chosen->thread == EVERY_ID || chosen->thread == window->thread))
            traced_s += (double)window->trace_ns / 1e9;
    if (traced_s == 0 || report_facts(rows->report)->mode != MODE_SAMPLE)
        return NULL;
    struct sheet_row *row = call_rows_add(rows);
    row_set_text(row, name_column, "(trace windows)");
    row_set(row, "self_s", traced_s);
    row_set_basis(row, rows->report->whole ? BASIS_WEAK : BASIS_EXACT);
    return row;
}

void call_rows_set_calls(const struct call_rows *rows, struct sheet_row *row, struct call_count count)
{
    double calls = count.calls;
    bool is_fair =
        (calls * rows->counted_share >= FAIR_SEEN_CALLS && !count_errors_are_large(calls, count.error)) ||
        report_facts(rows->report)->mode != MODE_SAMPLE;
    enum basis basis = rows->counts_are_exact ? BASIS_EXACT : is_fair ? BASIS_SAMPLED : BASIS_WEAK;
    row_set(row, "calls", calls);
    row_set_text(row, "calls_basis", basis_name(isnan(calls) ? BASIS_UNAVAILABLE : basis));
}

enum basis call_figures_basis(struct report *report, const struct call_figures *figures)
{
    /* Waits are timed and not sampled, so one that outweighs the CPU time needs no samples. */
    return report_time_basis(report, figures->wait_s > figures->cpu_s ? INFINITY : figures->samples);
}

void call_rows_set_figures(const struct call_rows *rows, struct sheet_row *row,
                           const struct call_figures *self, const struct call_figures *total)
{
    row_set(row, "self_s", self->cpu_s);
    row_set(row, "total_s", total->cpu_s);
    row_set(row, "wait_s", self->wait_s);
    row_set(row, "preempted_s", self->preempted_s);
    row_set(row, "voluntary_switches", rows->report->whole ? NAN : self->voluntary_switches);
    row_set(row, "involuntary_switches", rows->report->whole ? NAN : self->involuntary_switches);
    row_set(row, "energy_j", rows->tree->has_energy ? self->energy_j : NAN);
    row_set(row, "total_wait_s", total->wait_s);
    row_set_basis(row, call_figures_basis(rows->report, total));
}

double call_tree_share(const struct call_tree *tree, const struct call_figures *figures)
{
    return share_of(figures->cpu_s, tree->root->total.cpu_s);
}
