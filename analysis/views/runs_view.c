#include "analysis/model/run/default_run.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/incompleteness.h"
#include "analysis/views/frame/view.h"

static const struct sheet_column columns[] = {
    {"run", "Run", UNIT_TEXT, SHOW_ALWAYS, "The run's id, for --run."},
    {"label", "Label", UNIT_TEXT, SHOW_ALWAYS, "SPOT_LABEL, or the program's name."},
    {"command", "Command", UNIT_TEXT, SHOW_USUALLY, "The command line of its first rank."},
    {"ranks", "Ranks", UNIT_INTEGER, SHOW_ALWAYS, "Processes in the run."},
    {"threads", "Threads", UNIT_INTEGER, SHOW_ALWAYS, "The most threads that work in one rank."},
    {"nodes", "Nodes", UNIT_INTEGER, SHOW_USUALLY, "Hosts that the ranks ran on."},
    {"mode", "Mode", UNIT_TEXT, SHOW_USUALLY, "SPOT_MODE."},
    {"elapsed_s", "Elapsed", UNIT_SECONDS, SHOW_ALWAYS, "Wall time of the longest rank."},
    {"complete", "Complete", UNIT_INTEGER, SHOW_NEVER, "1 if every rank is there and ended by itself."},
    {"started", "Started (UTC)", UNIT_TEXT, SHOW_IF_ROOM, "When its first rank started."},
    {"cpu_s", "CPU time", UNIT_SECONDS, SHOW_NEVER, "CPU time of all its threads while spot was recording."},
    {"weight", "Weight", UNIT_NUMBER, SHOW_NEVER,
     "CPU seconds, times 100 with MPI, 1 for an installed tool, and else 10."},
    {0}};

static void set_start(struct sheet_row *row, uint64_t start_ns)
{
    g_autoptr(GDateTime) start = g_date_time_new_from_unix_utc((gint64)(start_ns / 1000000000));
    g_autofree char *text = start && start_ns ? g_date_time_format(start, "%Y-%m-%d %H:%M:%S") : NULL;
    row_set_text(row, "started", text);
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    sheet->shows_all_rows = true;
    FOR_EACH_IN (report->runs, const struct run, run) {
        const struct run_facts *facts = report_facts(report_for_run(report, run));
        struct sheet_row *row = sheet_add_row(sheet);
        row_set_text(row, "run", facts->id);
        row_set_text(row, "label", facts->label);
        row_set_text(row, "command", facts->command);
        row_set(row, "ranks", (double)facts->size);
        row_set(row, "threads", (double)facts->threads);
        row_set(row, "nodes", (double)facts->nodes);
        row_set_text(row, "mode", mode_name(facts->mode));
        row_set(row, "elapsed_s", facts->elapsed_s);
        row_set(row, "complete", facts->is_complete);
        set_start(row, facts->start_ns);
        row_set(row, "cpu_s", run_cpu_s(run));
        row_set(row, "weight", run_weight(run));

        g_autofree char *incompleteness = incompleteness_describe(run);
        if (incompleteness)
            sheet_add_note(sheet, "%s: %s", facts->id, incompleteness);
    }
    return true;
}

static const struct view runs_view = {
    .name = "runs",
    .title = "Runs",
    .purpose = "the runs in the input",
    .chapter = CHAPTER_RUNS,
    .place = 30,
    .takes_all_runs = true,
    .columns = columns,
    .fill = fill,
};
REGISTER_VIEW(runs_view);
