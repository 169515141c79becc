/* spot-merge */
#include "config.h"

#include "combine/combine.h"
#include "combine/inputs.h"
#include "common/tool.h"
#include "merge/redact.h"
#include "merge/slurm_energy.h"
#include "merge/team.h"
#include "profile/file/profile_file.h"
#include "symbols/hot_source.h"

#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define EXIT_BAD_INPUT 1
#define EXIT_BAD_USAGE 2
#define PROGRESS_INTERVAL_US 200000
#define KEPT_MEMORY_BYTES (32 << 20)
#define CLEAR_LINE "\r\033[K"

static struct {
    char *output, *exited;
    char **folders, **inputs;
    gboolean strict, no_source, redact, serial, slurm_energy, quiet, version;
} options;

static bool shows_progress;

static const GOptionEntry entries[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, &options.output, "Write to FILE (default: spot.h5)", "FILE"},
    {"strict", 0, 0, G_OPTION_ARG_NONE, &options.strict,
     "Exit with 1 if a file is skipped or a run is incomplete", NULL},
    {"no-source", 0, 0, G_OPTION_ARG_NONE, &options.no_source, "Leave out the source lines of hot loops",
     NULL},
    {"redact", 0, 0, G_OPTION_ARG_NONE, &options.redact,
     "Leave out command lines, host names, paths and source text", NULL},
    {"search", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.folders,
     "Also look in DIR for binaries, debug files and sources; may be repeated", "DIR"},
    {"slurm-energy", 0, 0, G_OPTION_ARG_NONE, &options.slurm_energy,
     "Add the energy that sacct reports for the job", NULL},
    {"exited", 0, 0, G_OPTION_ARG_FILENAME, &options.exited,
     "PROGRAM ended by itself, though by a raw system call", "PROGRAM"},
    {"serial", 0, 0, G_OPTION_ARG_NONE, &options.serial,
     "Under mpirun or srun, let each process do a merge of its own", NULL},
    {"quiet", 'q', 0, G_OPTION_ARG_NONE, &options.quiet, "Print only warnings and errors", NULL},
    {"version", 0, 0, G_OPTION_ARG_NONE, &options.version, "Print the version", NULL},
    {G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &options.inputs, NULL, "INPUT..."},
    {0}};

static const char summary[] =
    "Adds up the profiles of ranks and names their code, so that spot-report needs no binary.\n"
    "An INPUT is a rank file, a merged file, a folder, or @LIST: a file with one of those on each line.\n"
    "A profile holds command lines, host names, paths and source text, unless --redact made it.";

static const char examples[] = "Examples:\n"
                               "  spot-merge run_*.h5                    write spot.h5\n"
                               "  spot-merge -o study.h5 small/ large/   keep several runs in one file\n"
                               "  spot-merge --redact -o out.h5 spot.h5  make a file to pass on\n"
                               "  mpirun -n 16 spot-merge profiles/      merge a large run in parallel\n\n"
                               "Exit status: 0 done, 1 bad input, 2 bad usage.";

static void warn(const char *line)
{
    if (shows_progress)
        fputs(CLEAR_LINE, stderr);
    shows_progress = false;
    tool_say(line);
}

static void show_progress(const char *stage, size_t done, size_t all)
{
    static gint64 shown_us;
    gint64 now_us = g_get_monotonic_time();
    if (now_us - shown_us < PROGRESS_INTERVAL_US)
        return;
    shown_us = now_us;
    shows_progress = true;
    fprintf(stderr, CLEAR_LINE "spot-merge: %s %zu of %zu files", stage, done, all);
}

static bool parse_options(int argc, char **argv, GError **error)
{
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, examples);
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (!options.output)
        options.output = g_strdup("spot.h5");
    const char *problem = !options.inputs    ? "no input"
                          : !*options.output ? "the output's name is empty"
                                             : NULL;
    if (problem && !options.version)
        g_set_error(error, G_OPTION_ERROR, G_OPTION_ERROR_FAILED, "%s; try spot-merge run_*.h5, or --help",
                    problem);
    return !problem || options.version;
}

static void name_run(struct namer *namer, struct run *run)
{
    naming_fill_run(namer, run);
    if (options.no_source || options.redact)
        hot_source_remove(run);
    else
        hot_source_add(namer, run);
}

static void complete_run(struct namer *namer, struct run *run)
{
    /* A binary that --search found would bring the paths back. */
    if (!run_has_note(run, REDACTED_TOPIC))
        name_run(namer, run);
    if (options.exited)
        run_mark_exited(run, options.exited);
    g_autoptr(GError) error = NULL;
    if (options.slurm_energy && !slurm_add_energy(run, &error)) {
        g_prefix_error(&error, "run %s gets no energy from Slurm: ", run->id);
        warn(error->message);
    }
}

static void warn_of_missing_names(const struct profile *profile)
{
    g_autoptr(GHashTable) said = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_IN (profile->runs, const struct run, run)
        FOR_EACH_ROW (run, notes, note)
            if (!strcmp(run_text(run, note->topic), NAMING_TOPIC) &&
                g_hash_table_add(said, (char *)run_text(run, note->message)))
                warn(run_text(run, note->message));
}

static void describe_result(const struct profile *profile)
{
    size_t ranks = 0;
    FOR_EACH_IN (profile->runs, const struct run, run)
        ranks += ROW_COUNT(run, ranks);
    combine_warn_incomplete(profile, warn);
    g_autofree char *line =
        profile->runs->len == 1
            ? g_strdup_printf("wrote %s: %zu %s", options.output, ranks, ranks == 1 ? "rank" : "ranks")
            : g_strdup_printf(
                  "wrote %s: %u runs, kept apart, with %zu ranks in all; spot-report --view runs lists them",
                  options.output, profile->runs->len, ranks);
    if (!options.quiet)
        warn(line);
}

/* Returns the exit status, unless it sets `error`. */
static int write_result(const struct combine_job *job, struct profile *profile, GError **error)
{
    bool is_whole = !job->skipped;
    FOR_EACH_IN (profile->runs, struct run, run) {
        complete_run(job->namer, run);
        is_whole &= run_is_complete(run);
    }
    warn_of_missing_names(profile);
    if (options.redact)
        profile_redact(profile);
    if (profile_write(profile, options.output, error))
        describe_result(profile);
    return options.strict && !is_whole ? EXIT_BAD_INPUT : 0;
}

static int merge_list(const struct partners *partners, const GString *list, GError **error)
{
    struct combine_job job = {
        .inputs = list,
        .partners = partners,
        .namer = namer_create((const char *const *)options.folders),
        .warn = warn,
        .progress = !options.quiet && !partners->rank && isatty(STDERR_FILENO) ? show_progress : NULL};
    struct profile *profile = combine_inputs(&job, error);
    int status = profile && !partners->rank ? write_result(&job, profile, error) : 0;
    profile_destroy(profile);
    namer_destroy(job.namer);
    return status;
}

/* The first process alone lists the inputs, reports, and gives an exit status. */
static int merge(GError **error)
{
    bool is_spare = false;
    const char *obstacle = NULL;
    struct partners *team = options.serial ? NULL : team_join(&is_spare, &obstacle);
    if (is_spare)
        return 0;
    if (obstacle) {
        g_autofree char *line = g_strdup_printf("%s, so one process merges alone", obstacle);
        warn(line);
    }
    const struct partners *partners = team ? team : &(struct partners){.size = 1};
    g_autoptr(GString) list = g_string_new(NULL);
    if (!partners->rank && !inputs_expand((const char *const *)options.inputs, g_strv_length(options.inputs),
                                          options.output, list, error))
        g_string_truncate(list, 0);
    partners_share(partners, list);
    int status = list->len ? merge_list(partners, list, partners->rank ? NULL : error) : 0;
    team_leave(team);
    return status;
}

int main(int argc, char **argv)
{
    setlocale(LC_CTYPE, "");
    tool_start("spot-merge");
    /* Or the memory of each input would go back to the kernel, to be faulted in again for the next. */
    mallopt(M_MMAP_THRESHOLD, KEPT_MEMORY_BYTES / 4);
    mallopt(M_TRIM_THRESHOLD, KEPT_MEMORY_BYTES);
    g_autoptr(GError) error = NULL;
    int status = 0;
    if (parse_options(argc, argv, &error) && options.version)
        printf("spot-merge %s (profile format %d)\n", PACKAGE_VERSION, PROFILE_FORMAT);
    else if (!error)
        status = merge(&error);
    if (error) {
        warn(error->message);
        bool is_usage =
            error->domain == G_OPTION_ERROR || g_error_matches(error, OUTFILE_ERROR, OUTFILE_ERROR_TAKEN);
        status = is_usage ? EXIT_BAD_USAGE : EXIT_BAD_INPUT;
    }
    return status;
}
