#include "analysis/model/run/facts.h"
#include "analysis/model/run/suspension.h"
#include "analysis/model/timeline/run_part.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/frame/view.h"

static const struct sheet_column columns[] = {
    {"metric", "Metric", UNIT_TEXT, SHOW_NEVER, "The figure's name for scripts."},
    {"value", "Value", UNIT_NUMBER, SHOW_ALWAYS,
     "Its value, summed over ranks and threads where it adds up."},
    {"unit", "Unit", UNIT_TEXT, SHOW_NEVER, "The unit of the value."},
    BASIS_COLUMN,
    {"label", "Metric", UNIT_TEXT, SHOW_ALWAYS, "The figure's name for people."},
    {"description", "Description", UNIT_TEXT, SHOW_NEVER, "What it means."},
    {0}};

static void add_run_metrics(struct report *report, struct sheet *summary)
{
    const struct run_facts *facts = report_facts(report);
    const struct {
        struct metric metric;
        double value;
    } figures[] = {
        {{"elapsed_s", "Elapsed time", UNIT_SECONDS, "Wall time of the longest rank."}, facts->elapsed_s},
        {{"recorded_s", "Recorded time", UNIT_SECONDS, "The part of it in which spot was recording."},
         facts->recorded_s},
        {{"ranks", "Ranks", UNIT_INTEGER, "Processes in the run."}, (double)facts->size},
        {{"threads", "Threads per rank", UNIT_INTEGER, "The most threads that work in one rank."},
         (double)facts->threads},
        {{"nodes", "Nodes", UNIT_INTEGER, "Hosts that the ranks ran on."}, (double)facts->nodes},
        {{"samples", "Time samples", UNIT_INTEGER, "Timer signals that the times of code rest on."},
         facts->samples}};
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        overview_add_metric(summary, &figures[i].metric, figures[i].value, BASIS_EXACT);

    static const struct metric from = {"from_s", "From", UNIT_SECONDS, "--from, rounded to an interval."};
    static const struct metric to = {"to_s", "To", UNIT_SECONDS, "--to, likewise."};
    if (report->whole) {
        overview_add_metric(summary, &from, run_part_limits(report).from_s, BASIS_EXACT);
        overview_add_metric(summary, &to, run_part_limits(report).to_s, BASIS_EXACT);
    }

    static const struct metric suspended = {
        "suspended_s", "Suspended time", UNIT_SECONDS,
        "The part of the elapsed time in which the job was stopped or frozen."};
    double suspended_s = suspension_of(report->run).longest_s;
    if (suspended_s > 0)
        overview_add_metric(summary, &suspended, suspended_s, BASIS_SAMPLED);
}

static const struct overview_part run_part = {.order = ORDER_RUN, .add_metrics = add_run_metrics};
REGISTER_LIMITABLE_OVERVIEW(run_part);

static void add_page_faults(struct report *report, struct sheet *summary)
{
    static const struct metric faults = {"page_faults", "Page faults", UNIT_COUNT,
                                         "Those of the program, without spot's own."};
    double page_faults = 0;
    FOR_EACH_ROW (report->run, threads, thread)
        if (report_keeps(report, thread->rank, thread->thread))
            page_faults += (double)thread->page_faults;
    if (RUN_LACKS(report->run, threads, page_faults))
        overview_add_unavailable(summary, &faults, "the profile is from a release that did not measure this");
    else
        overview_add_metric(summary, &faults, page_faults, BASIS_SAMPLED);
}

static const struct overview_part faults_part = {.order = ORDER_TIME_SPLIT + 1,
                                                 .add_metrics = add_page_faults};
REGISTER_OVERVIEW(faults_part);

/* Scripts still find the metrics that only the whole run has. */
static void add_empty_metrics(struct report *whole, struct sheet *summary, const struct overview_part *part)
{
    struct sheet *of_whole = sheet_create("", columns);
    part->add_metrics(whole, of_whole);
    FOR_EACH_IN (of_whole->rows, const struct sheet_row, known) {
        struct sheet_row *row = sheet_add_row(summary);
        static const char *const texts[] = {"metric", "unit", "label", "description"};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++)
            row_set_text(row, texts[i], row_text(known, texts[i]));
        row_set_basis(row, BASIS_UNAVAILABLE);
        row->is_minor = true;
    }
    sheet_destroy(of_whole);
    sheet_add_note(summary, "The other figures cannot be limited by --from and --to, and are left out.");
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    sheet->shows_all_rows = true;
    sheet->first_column = "label";
    g_autoptr(GPtrArray) parts = overview_parts();
    FOR_EACH_IN (parts, const struct overview_part, part)
        if (part->add_metrics && report->whole && !overview_is_limitable(part))
            add_empty_metrics(report->whole, sheet, part);
        else if (part->add_metrics)
            part->add_metrics(report, sheet);
    return true;
}

static const struct view summary_view = {
    .name = "summary",
    .title = "Summary",
    .purpose = "the figures of the whole run",
    .chapter = CHAPTER_OPENING,
    .place = 10,
    .columns = columns,
    .is_limitable = true,
    .fill = fill,
};
REGISTER_VIEW(summary_view);
