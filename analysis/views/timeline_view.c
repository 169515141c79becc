/* The run over time, and what the default page says of its phases. */
#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/timeline/phases.h"
#include "analysis/sheet/words.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/frame/shown_names.h"
#include "analysis/views/frame/view.h"
#include "common/arrays.h"

/* The page speaks of phases if all but the longest have this share of the run. */
#define NOTABLE_PHASES_SHARE 0.1
#define MOST_NAMED_PHASES 3
#define PHASE_NAME_COLUMNS 40

#define NOTABLE_LOST_SHARE 0.05

/* A column with less than this share of the computing is the first to give way. */
#define NOTABLE_USE_SHARE 0.02

static const struct sheet_column columns[] = {
    {"start_s", "Start", UNIT_SECONDS, SHOW_ALWAYS, "When the interval starts, from the start of the run."},
    {"end_s", "End", UNIT_SECONDS, SHOW_IF_ROOM, "When it ends."},
    {"compute_s", "Compute", UNIT_SECONDS, SHOW_ALWAYS,
     "Time in none of the next five. Each is summed over ranks and the threads that work."},
    {"mpi_s", "MPI", UNIT_SECONDS, SHOW_USUALLY, "Time in MPI, other than for files; MPI_Init is included."},
    {"openmp_wait_s", "OpenMP", UNIT_SECONDS, SHOW_USUALLY,
     "Time waiting for other threads, or idle between parallel regions."},
    {"io_s", "I/O", UNIT_SECONDS, SHOW_USUALLY,
     "Time reading, writing and formatting, on the CPU or waiting."},
    {"kernel_s", "Kernel", UNIT_SECONDS, SHOW_USUALLY,
     "Time in page faults, and in system calls that are neither I/O nor waiting."},
    {"blocked_s", "Blocked", UNIT_SECONDS, SHOW_USUALLY,
     "Time asleep or waiting for a lock, outside MPI, OpenMP and I/O. The summary counts it as compute."},
    {"flops", "FLOPs", UNIT_COUNT, SHOW_USUALLY, "Floating-point operations in the interval."},
    {"resident_bytes", "Resident", UNIT_BYTES, SHOW_USUALLY,
     "Mean resident memory, summed over ranks; spot's own is included."},
    {"mean_w", "Power", UNIT_WATTS, SHOW_USUALLY, "Mean power of the whole nodes."},
    {"top_function", "Top function", UNIT_FUNCTION, SHOW_ALWAYS,
     "The function with most time; for MPI the one that was called, and for I/O the program's own."},
    {"peak_rank_bytes", "Largest rank", UNIT_BYTES, SHOW_NEVER,
     "The largest resident size read of any one rank."},
    {"traced_s", "Traced", UNIT_SECONDS, SHOW_NEVER,
     "The part of the times in trace windows, where the program runs several times slower."},
    {"samples", "Samples", UNIT_INTEGER, SHOW_NEVER, "Time samples outside trace windows."},
    {"flops_basis", "Basis of FLOPs", UNIT_TEXT, SHOW_NEVER, "How far flops can be trusted."},
    {0}};

static const char *const use_columns[INTERVAL_USES] = {
    [USE_COMPUTE] = "compute_s", [USE_MPI] = "mpi_s",       [USE_OPENMP_WAIT] = "openmp_wait_s",
    [USE_IO] = "io_s",           [USE_KERNEL] = "kernel_s", [USE_BLOCKED] = "blocked_s"};

// NOLINTBEGIN(bugprone-macro-parentheses): `each` is being declared
#define FOR_EACH_INTERVAL(intervals, each)                                             \
    for (const struct run_interval *each = (intervals)->all + (intervals)->axis.first; \
         (each) < (intervals)->all + (intervals)->axis.end; (each)++)
// NOLINTEND(bugprone-macro-parentheses)

static void add_rows(struct report *report, struct sheet *sheet, const struct run_intervals *intervals,
                     uint64_t rank)
{
    bool knows_mpi = !report_facts(report)->has_unseen_mpi;
    FOR_EACH_INTERVAL (intervals, interval) {
        struct sheet_row *row = view_add_split_row(sheet, rank, EVERY_ID);
        row_set(row, "start_s", interval->start_s);
        row_set(row, "end_s", interval->end_s);
        for (int use = 0; use < INTERVAL_USES; use++)
            row_set(row, use_columns[use], use == USE_MPI && !knows_mpi ? NAN : interval->uses_s[use]);
        row_set(row, "flops", interval->flops);
        row_set(row, "resident_bytes", round(interval->resident_bytes));
        row_set(row, "mean_w", interval->mean_w);
        row_set_text(row, "top_function", interval->top_function);
        row_set(row, "peak_rank_bytes", interval->peak_rank_bytes);
        row_set(row, "traced_s", interval->traced_s);
        row_set(row, "samples", interval->samples);
        row_set_text(row, "flops_basis", basis_name(interval->flops_basis));
    }
}

static double total_s(const struct run_intervals *intervals, int use)
{
    double sum_s = 0;
    FOR_EACH_INTERVAL (intervals, interval)
        sum_s += or_else(interval->uses_s[use], 0);
    return sum_s;
}

/* Its top function as the programmer would call it; empty without one. */
static char *name_phase(struct report *report, const struct run_phase *phase)
{
    struct code_name name = shown_names_of(report, phase->top_function ? phase->top_function : "");
    g_autofree char *bare = short_name_without_parameters(name.text);
    code_name_clear(&name);
    return words_function(bare, PHASE_NAME_COLUMNS);
}

static struct chart *add_chart(struct sheet *sheet, const char *title, struct chart_axis y)
{
    struct chart *chart = sheet_add_chart(sheet, CHART_COLUMNS, title);
    chart->x = (struct chart_axis){"Time from the run's start", UNIT_SECONDS, false};
    chart->y = y;
    return chart;
}

static void add_split_chart(struct report *report, struct sheet *sheet, const struct run_intervals *intervals,
                            const GArray *phases)
{
    struct chart *chart =
        add_chart(sheet, "Time of all threads", (struct chart_axis){"Share", UNIT_RATIO, false});
    for (int use = 0; use < INTERVAL_USES; use++) {
        struct chart_series *series = chart_add_series(chart, interval_use_name(use), SERIES_LINE);
        FOR_EACH_INTERVAL (intervals, interval) {
            double all_s = 0;
            for (int other = 0; other < INTERVAL_USES; other++)
                all_s += or_else(interval->uses_s[other], 0);
            series_add(series, interval->start_s, share_of(interval->uses_s[use], all_s),
                       interval->top_function)
                ->z = interval->end_s;
        }
    }
    FOR_EACH_ELEMENT (phases, const struct run_phase, phase) {
        g_autofree char *name = name_phase(report, phase);
        chart_add_marker(chart, phase->start_s, name);
    }
}

static double rate_gflops(const struct run_interval *interval)
{
    return interval->flops / 1e9 / (interval->end_s - interval->start_s);
}

static double resident_bytes(const struct run_interval *interval)
{
    return interval->resident_bytes;
}

static double mean_w(const struct run_interval *interval)
{
    return interval->mean_w;
}

static void add_low_chart(struct sheet *sheet, const struct run_intervals *intervals, const char *title,
                          enum figure_unit unit, double (*value)(const struct run_interval *))
{
    bool has_value = false;
    FOR_EACH_INTERVAL (intervals, interval)
        has_value |= value(interval) > 0;
    if (!has_value)
        return;
    struct chart *chart = add_chart(sheet, title, (struct chart_axis){"", unit, false});
    struct chart_series *series = chart_add_series(chart, NULL, SERIES_LINE);
    chart->is_low = true;
    FOR_EACH_INTERVAL (intervals, interval) {
        /* What ran in a tick is not known to fall in an interval that is shorter than a few. */
        bool is_sliver = interval->end_s - interval->start_s < NARROWEST_INTERVAL_NS / 2e9;
        series_add(series, interval->start_s, is_sliver && value == rate_gflops ? NAN : value(interval), NULL)
            ->z = interval->end_s;
    }
}

static void append_phase(struct report *report, GString *text, const struct run_phase *phase)
{
    static const char *const uses[INTERVAL_USES] = {[USE_COMPUTE] = "computing",
                                                    [USE_MPI] = "MPI",
                                                    [USE_IO] = "I/O",
                                                    [USE_KERNEL] = "kernel time",
                                                    [USE_BLOCKED] = "blocked"};
    g_autofree char *name = name_phase(report, phase);
    g_string_append_printf(text, "%s ", READABLE(phase->end_s - phase->start_s, UNIT_SECONDS));
    if (phase->use < 0)
        g_string_append(text, "unrecorded");
    else if (!*name)
        g_string_append_printf(text, "of %s", uses[phase->use]);
    else if (phase->use == USE_COMPUTE || phase->use == USE_MPI)
        g_string_append_printf(text, "led by %s", name);
    else
        g_string_append_printf(text, "%s%s in %s", phase->use == USE_BLOCKED ? "" : "of ", uses[phase->use],
                               name);
}

/* Nothing if the first phase is like the main one, or that is unrecorded. */
static void append_remedy(GString *text, const struct run_phase *all, const struct run_phase *end)
{
    const struct run_phase *main = all;
    while (main < end - 1 && !main->is_like_main)
        main++;
    bool is_start_up = main->start_s < end[-1].end_s / 2 || all->use != USE_COMPUTE;
    for (const struct run_phase *later = main; later < end; later++)
        is_start_up &= !later->is_like_first;
    if (main > all && main->use >= 0)
        g_string_append_printf(text, " --from %.*f leaves out %s.", main->start_s < 100 ? 2 : 0,
                               main->start_s,
                               is_start_up       ? "the start-up"
                               : main == all + 1 ? "the first"
                                                 : "all before the main one");
}

/* NULL for a run that is all alike. */
static char *describe_phases(struct report *report, const GArray *phases, bool is_whole)
{
    const struct run_phase *all = (const struct run_phase *)phases->data;
    if (phases->len < 2)
        return NULL;
    GString *text = g_string_new(NULL);
    g_string_printf(text, "The %s has %u phases", is_whole ? "run" : "part", phases->len);
    for (size_t i = 0; i < MIN(phases->len, MOST_NAMED_PHASES); i++) {
        g_string_append(text, i ? ", " : ": ");
        append_phase(report, text, &all[i]);
    }
    g_string_append(text, phases->len > MOST_NAMED_PHASES ? ", and so on." : ".");
    if (is_whole)
        append_remedy(text, all, all + phases->len);
    return g_string_free(text, FALSE);
}

static void add_notes(struct report *report, struct sheet *sheet, const struct run_intervals *intervals)
{
    double traced_s = 0;
    bool lacks_flops = false;
    FOR_EACH_INTERVAL (intervals, interval) {
        traced_s += or_else(interval->traced_s, 0);
        lacks_flops |= isnan(interval->flops) && interval->top_function;
    }
    enum mode mode = report_facts(report)->mode;
    if (traced_s > 0)
        sheet_add_note(sheet,
                       "The times include %s in trace windows, which slow the program and which other views "
                       "leave out; SPOT_MODE=time has no windows.",
                       READABLE(traced_s, UNIT_SECONDS));
    if (lacks_flops)
        sheet_add_note(sheet, mode == MODE_TIME
                                  ? "Time mode counts no FLOPs."
                                  : "FLOPs are unknown where no window stands for an interval.");
    if (report_facts(report)->has_unseen_mpi)
        sheet_add_note(sheet,
                       "spot did not see MPI in some ranks, so their time in it is in the other columns.");
    if (intervals->has_gaps)
        sheet_add_note(sheet,
                       "In the intervals without times, recording was paused, or the job was suspended or "
                       "killed during a wait.");
    if (intervals->may_lack_waits)
        sheet_add_note(sheet,
                       "The profile was cut short, so a thread that was waiting then has no times since "
                       "that wait began.");
    if (intervals->lost_share >= NOTABLE_LOST_SHARE)
        sheet_add_note(
            sheet,
            "%s of the CPU time is in no interval: threads ended before their first sample, or spot had "
            "no memory for their timeline.",
            READABLE(intervals->lost_share, UNIT_RATIO));
}

static bool fill(struct report *chosen, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    struct report *report = chosen->whole ? chosen->whole : chosen;
    report->by = chosen->by;
    view_add_split_columns(report, sheet, "start_s");
    if (time_axis_missing(report))
        return sheet_set_unavailable(sheet, "%s", time_axis_missing(report));
    const struct run_intervals *intervals = report_intervals(report);
    if (report->by == SPLIT_RANK) {
        FOR_EACH_ROW (report->run, ranks, rank) {
            if (!report_keeps_rank(report, rank->rank))
                continue;
            struct run_intervals *own = intervals_create(report, rank->rank);
            add_rows(report, sheet, own, rank->rank);
            intervals_destroy(own);
        }
    } else {
        add_rows(report, sheet, intervals, EVERY_ID);
    }
    sheet->shows_all_rows = report->by == SPLIT_NONE;
    for (int use = USE_MPI; use < INTERVAL_USES; use++)
        if (total_s(intervals, use) <= NOTABLE_USE_SHARE * total_s(intervals, USE_COMPUTE))
            sheet_column_at(sheet, sheet_find_column(sheet, use_columns[use]))->show =
                total_s(intervals, use) > 0 ? SHOW_IF_ROOM : SHOW_NEVER;

    g_autoptr(GArray) phases = phases_find(intervals);
    g_autofree char *lead = describe_phases(report, phases, !chosen->whole);
    sheet_add_lead(sheet, "%s An interval is %s long.", lead ? lead : "There are no distinct phases.",
                   READABLE((double)intervals->axis.width_ns / 1e9, UNIT_SECONDS));
    add_split_chart(report, sheet, intervals, phases);
    add_low_chart(sheet, intervals, "FLOP rate", UNIT_GFLOPS, rate_gflops);
    add_low_chart(sheet, intervals, "Resident memory", UNIT_BYTES, resident_bytes);
    add_low_chart(sheet, intervals, "Power", UNIT_WATTS, mean_w);
    add_notes(report, sheet, intervals);
    return true;
}

static const struct view timeline_view = {
    .name = "timeline",
    .title = "Timeline",
    .purpose = "time split, FLOPs, memory and power as the run goes on",
    .chapter = CHAPTER_TIME,
    .place = 3,
    .columns = columns,
    .splits = SPLIT_RANK,
    .is_limitable = true,
    .fill = fill,
};
REGISTER_VIEW(timeline_view);

static void add_to_page(struct report *report, struct page *page)
{
    if (time_axis_missing(report) || report_facts(report)->mode == MODE_FULL)
        return;
    const struct run_intervals *intervals = report_intervals(report);
    g_autoptr(GArray) phases = phases_find(intervals);
    double longest_s = 0;
    FOR_EACH_ELEMENT (phases, const struct run_phase, phase)
        longest_s = fmax(longest_s, phase->end_s - phase->start_s);
    if (intervals->has_gaps || phases->len < 2 ||
        longest_s > (1 - NOTABLE_PHASES_SHARE) * time_axis_edge_s(&intervals->axis, intervals->axis.count))
        return;
    g_autofree char *text = describe_phases(report, phases, true);
    page_add_verdict(page, 0, "%s See --view timeline.", text);
}

static const struct overview_part phases_part = {.order = ORDER_FUNCTIONS + 5, .add_to_page = add_to_page};
REGISTER_OVERVIEW(phases_part);
