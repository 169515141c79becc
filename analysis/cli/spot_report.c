/* spot-report: reads profiles, and prints the default page or one view. */
#include "config.h"

#include "analysis/cli/explain.h"
#include "analysis/cli/output.h"
#include "analysis/cli/regression.h"
#include "analysis/model/run/default_run.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/timeline/run_part.h"
#include "combine/combine.h"
#include "common/outfile.h"
#include "common/tool.h"

#include <signal.h>
#include <stdio.h>

static bool has_thread(const struct report *report, bool must_work)
{
    FOR_EACH_ROW (report->run, threads, thread)
        if (report_keeps(report, thread->rank, thread->thread) &&
            (!must_work || thread_works(report->run, thread)))
            return true;
    return false;
}

static bool choose_run(const struct command *command, struct report *report, GError **error)
{
    const char *wanted = report_option(report, "run");
    report->run = wanted ? report_find_run(report, wanted, error) : default_run(report->runs);
    const struct run *run = report->run;
    if (!run)
        return false;
    bool takes_all_runs = command->export && command->export->takes_all_runs;
    if (!wanted && !command->view && !takes_all_runs && report->runs->len > 1)
        report_warn(report, "showing the %s of %u runs; --view runs lists them, and --run picks one",
                    run == report->runs->pdata[report->runs->len - 1] ? "latest" : "main one",
                    report->runs->len);
    if (report->rank != EVERY_ID && !FIND_ROW(run, ranks, .rank = report->rank))
        return report_refuse_usage(
            error, "--rank %s: run %s has no such rank; its %" G_GUINT64_FORMAT " count from 0",
            report_option(report, "rank"), run->id, run_size(run));
    if (report->thread != EVERY_ID && !has_thread(report, false))
        return report_refuse_usage(error, "--thread %s: run %s has no such thread; --view threads lists them",
                                   report_option(report, "thread"), run->id);
    if (report->thread != EVERY_ID && !has_thread(report, true))
        report_warn(report, "thread %s is a helper or hardly ran; --view threads lists the others",
                    report_option(report, "thread"));
    if (run->folded && (report->rank != EVERY_ID || report->thread != EVERY_ID))
        report_warn(report, "this run is summed over its ranks, so only totals can be narrowed; for a rank's "
                            "loops and functions, give its own file");
    if ((report->thread != EVERY_ID || report->by == SPLIT_THREAD) && run_sums_threads(run, report->rank))
        report_warn(report, "a rank of this size keeps calls, FLOPs and cache figures only as sums over its "
                            "threads, so a single thread has only its times");
    return true;
}

static bool show(const struct command *command, struct report *report, struct profile **profile,
                 GError **error)
{
    if (command->wants_help)
        return true;
    if (report_option(report, "version")) {
        puts("spot-report " PACKAGE_VERSION);
        return true;
    }
    if (!output_check(command, report, error))
        return false;
    struct sheet *answer = explain_make_sheet(report);
    if (answer) {
        bool is_done = command->format == FORMAT_TEXT
                           ? output_sheet(command, report, answer, error)
                           : report_refuse_usage(error, "an explanation comes only as text");
        sheet_destroy(answer);
        return is_done;
    }
    if (command->has_default_file && !g_file_test(command->files[0], G_FILE_TEST_EXISTS))
        return report_refuse_input(error,
                                   "%s: no such file; name a profile, or make it with spot-merge run_*.h5",
                                   command->files[0]);
    *profile =
        combine_files((const char *const *)command->files, g_strv_length(command->files), tool_say, error);
    if (!*profile)
        return false;
    report->runs = (*profile)->runs;
    if (!report->runs->len)
        return report_refuse_input(error, "%s: holds no run", command->files[0]);
    struct report *shown = choose_run(command, report, error) ? run_part_report(report, error) : NULL;
    return shown && output_report(command, shown, error) && regression_judge(report, error);
}

static int exit_status(const GError *error)
{
    if (g_error_matches(error, OUTFILE_ERROR, OUTFILE_ERROR_TAKEN))
        return REPORT_ERROR_USAGE;
    return error && error->domain == REPORT_ERROR ? error->code : REPORT_ERROR_INPUT;
}

int main(int argc G_GNUC_UNUSED, char **argv)
{
    tool_start("spot-report");
    signal(SIGPIPE, SIG_IGN);
    struct command command = {0};
    struct report *report = report_create();
    struct profile *profile = NULL;
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (!command_parse(&command, report, argv, &error) || !show(&command, report, &profile, &error)) {
        tool_say(error ? error->message : "failed");
        status = exit_status(error);
    }
    report_destroy(report);
    if (profile)
        profile_destroy(profile);
    g_strfreev(command.files);
    return status;
}
