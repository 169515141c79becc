#include "analysis/cli/usage.h"

#include "analysis/cli/explain.h"
#include "analysis/cli/regression.h"
#include "analysis/model/cache/cache_target.h"
#include "analysis/model/hardware/energy.h"
#include "analysis/model/run/platforms.h"
#include "analysis/model/scaling/scaling.h"
#include "analysis/model/timeline/time_axis.h"
#include "analysis/render/text.h"
#include "analysis/views/frame/memory_columns.h"
#include "analysis/views/frame/view.h"

#include <stdio.h>
#include <string.h>

#define USAGE_COLUMNS 22

const struct option_group *const usage_groups[] = {
    &time_axis_options,  &cache_target_options, &loop_options,
    &explain_options,    &energy_options,       &platforms_options,
    &regression_options, &scaling_options,      NULL};

const struct export_format *const usage_exports[] = {&callgrind_format, &folded_format, &extrap_format, NULL};

const struct report_option usage_own_options[] = {
    {"view", "NAME", "Show one view in place of the one-page report"},
    {"format", "FORMAT", "text, csv, json, html, svg, or an export (see below)"},
    {"output", "FILE", "Write to FILE, whose ending can stand for --format"},
    {"csv", "DIR", "Write every view to DIR/VIEW.csv"},
    {"csv-dialect", "NAME", "comma, or semicolon for spreadsheets with decimal commas"},
    {"run", "ID|LABEL", "The run to show (default: the latest job's main run)"},
    {"rank", "N", "Only this rank"},
    {"thread", "N", "Only this thread of each rank"},
    {"by", "PART", "Split the view by rank, thread, loop, path or site"},
    {"top", "N", "Only the first N rows; 0 for all (default: 20 in text)"},
    {"sort", "COLUMN", "Sort by a CSV column; add :up or :down to set the direction"},
    {"chart", "N", "Which of the view's charts --format svg writes (default: 1)"},
    {"version", NULL, "Show the version"},
    {0}};

static const char examples[] =
    "Examples:\n"
    "  spot-report                                   the verdict on spot.h5, and what to fix first\n"
    "  spot-report -o report.html                    one page to open in a browser\n"
    "  spot-report --view loops --cache 1M           the loops as a 1 MiB cache would see them\n"
    "  spot-report --view mpi --sort calls --top 5   the five most frequent MPI calls\n"
    "  spot-report --view curves -o curves.svg       a plot for a paper\n"
    "  spot-report --csv tables run_*.h5             every view for a spreadsheet, from rank files\n"
    "\n"
    "Exit status: 0 done, 1 bad input, 2 bad usage. See also man spot-report.";

static void print_option(const char *usage, const char *help)
{
    g_autoptr(GString) out = g_string_new(NULL);
    struct text_output text = {.out = out};
    bool is_long = strlen(usage) > USAGE_COLUMNS;
    g_autofree char *opening = g_strdup_printf("  %-*s  ", USAGE_COLUMNS, is_long ? "" : usage);
    g_autofree char *sentence = g_strdup_printf("%c%s", g_ascii_toupper(*help), help + 1);
    if (is_long)
        printf("  %s\n", usage);
    text_paragraph(&text, INK_PLAIN, opening, sentence);
    fputs(out->str, stdout);
}

static void print_options(const char *title, const struct report_option *options)
{
    printf("\n%s\n", title);
    for (; options->name; options++) {
        g_autofree char *usage = g_strdup_printf("%s--%s %s", strcmp(options->name, "output") ? "" : "-o, ",
                                                 options->name, options->argument ? options->argument : "");
        print_option(usage, options->help);
    }
}

/* GLib's own help would hide the groups behind further options. */
void usage_print(void)
{
    puts("Usage: spot-report [OPTION...] [FILE...]\n"
         "Shows where a profiled program loses time, and what to fix first. A FILE is a merged profile,\n"
         "a rank file or a folder of them; the default is " DEFAULT_PROFILE ".");
    print_options("Options:", usage_own_options);
    print_option("-h, --help", "Show this help");
    for (const struct option_group *const *group = usage_groups; *group; group++)
        print_options((*group)->title, (*group)->options);
    puts("\nViews:");
    FOR_EACH_IN (view_list(), const struct view, view)
        printf("  %-10s  %s\n", view->name, view->purpose);
    puts("\nExports:");
    for (const struct export_format *const *export = usage_exports; *export; export ++)
        printf("  %-10s  %s\n", (*export)->name, (*export)->purpose);
    printf("\n%s\n", examples);
}
