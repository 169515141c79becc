#include "analysis/model/run/default_run.h"

#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"

#include <math.h>
#include <string.h>

/* Compressing a program's output can take longer than computing it. */
#define MPI_WEIGHT 100
#define OWN_PROGRAM_WEIGHT 10

/* A run that the user may have asked for gives way only to one that weighs this many times as much. */
#define CLEAR_MARGIN 10

#define LISTED_LABELS 5

struct run_candidate {
    const struct ranks_row *first; /* its first rank */
    const char *program, *label, *batch_job;
    uint64_t start_ns;
    double weight;
    bool is_tool;
};

double run_cpu_s(const struct run *run)
{
    double total_ns = 0;
    FOR_EACH_ROW (run, threads, thread)
        total_ns += (double)thread->cpu_ns;
    return total_ns / 1e9;
}

static bool uses_mpi(const struct run *run)
{
    return run_size(run) > 1 || (ROW_COUNT(run, ranks) && ROWS(run, ranks)->uses_mpi);
}

static bool has_lines(const struct run *run)
{
    FOR_EACH_ROW (run, named_modules, named) {
        const struct modules_row *module = FIND_ROW(run, modules, .module = named->module);
        if (module && module->is_main && named->naming == NAMING_LINES)
            return true;
    }
    return false;
}

bool run_is_tool(const struct run *run)
{
    if (!ROW_COUNT(run, ranks) || uses_mpi(run))
        return false;
    g_autofree char *folder = g_path_get_dirname(run_text(run, ROWS(run, ranks)->program));
    return (g_str_has_prefix(folder, "/usr/") || g_str_has_suffix(folder, "bin")) && !has_lines(run);
}

double run_weight(const struct run *run)
{
    return run_cpu_s(run) * (uses_mpi(run) ? MPI_WEIGHT : run_is_tool(run) ? 1 : OWN_PROGRAM_WEIGHT);
}

static const char *batch_job_of(const struct run *run)
{
    static const char *const names[] = {"SLURM_JOB_ID", "PBS_JOBID", "LSB_JOBID", NULL};
    FOR_EACH_ROW (run, variables, variable)
        if (g_strv_contains(names, run_text(run, variable->name)))
            return run_text(run, variable->value);
    return NULL;
}

static struct run_candidate consider(const struct run *run)
{
    static const struct ranks_row no_rank;
    const struct ranks_row *first = ROW_COUNT(run, ranks) ? ROWS(run, ranks) : &no_rank;
    return (struct run_candidate){.first = first,
                                  .program = without_folders(run_text(run, first->program)),
                                  .label = run_label(run),
                                  .batch_job = batch_job_of(run),
                                  .start_ns = run_start_ns(run),
                                  .weight = run_weight(run),
                                  .is_tool = run_is_tool(run)};
}

static bool started_since(const struct run_candidate *run, uint64_t known_ns)
{
    return known_ns && run->start_ns >= known_ns;
}

/* How many times its weight `other` must have for `run` to give way. */
static double margin(const struct run_candidate *run, const struct run_candidate *other)
{
    bool is_repeat = strcmp(run->program, other->program) == 0;
    /* A script that is preloaded as a whole has nothing in it picked out. */
    if (started_since(other, run->first->script_start_ns))
        return is_repeat ? CLEAR_MARGIN : 1;
    bool shares_job = started_since(other, run->first->job_start_ns) ||
                      (run->batch_job && g_strcmp0(run->batch_job, other->batch_job) == 0);
    bool has_own_label = strcmp(run->label, run->program) != 0 && strcmp(run->label, other->label) != 0;
    if (!shares_job || is_repeat || has_own_label)
        return INFINITY;
    return run->is_tool ? 1 : CLEAR_MARGIN;
}

static bool gives_way(const struct run_candidate *run, const struct run_candidate *all, size_t count)
{
    for (const struct run_candidate *other = all; other < all + count; other++)
        if (other->weight > run->weight && other->weight / margin(run, other) > run->weight)
            return true;
    return false;
}

const struct run *default_run(const GPtrArray *runs)
{
    g_autofree struct run_candidate *all = g_new(struct run_candidate, runs->len);
    for (size_t i = 0; i < runs->len; i++)
        all[i] = consider(runs->pdata[i]);
    size_t chosen = runs->len - 1;
    while (chosen > 0 && gives_way(&all[chosen], all, runs->len))
        chosen--;
    return runs->pdata[chosen];
}

char *default_run_describe_others(const GPtrArray *runs, const struct run *chosen)
{
    struct {
        const char *label;
        unsigned runs;
    } listed[LISTED_LABELS] = {0};
    bool has_more = false;
    for (size_t i = runs->len; i-- > 0;) {
        if (runs->pdata[i] == chosen)
            continue;
        const char *label = run_label(runs->pdata[i]);
        size_t place = 0;
        while (place < LISTED_LABELS && listed[place].label && strcmp(listed[place].label, label) != 0)
            place++;
        has_more |= place == LISTED_LABELS;
        if (place < LISTED_LABELS) {
            listed[place].label = label;
            listed[place].runs++;
        }
    }
    GString *text = g_string_new(NULL);
    for (size_t place = 0; place < LISTED_LABELS && listed[place].label; place++) {
        g_string_append_printf(text, "%s%s", place ? ", " : "", listed[place].label);
        if (listed[place].runs > 1)
            g_string_append_printf(text, " (%u runs)", listed[place].runs);
    }
    g_string_append(text, has_more ? " and more" : "");
    return g_strdelimit(g_string_free(text, FALSE), "\n", ' ');
}
