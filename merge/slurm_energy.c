#include "merge/slurm_energy.h"

#include <string.h>

/* The profile is untrusted, so only a plain number reaches the command line. */
static const char *numeric_variable(const struct run *run, const char *name)
{
    const struct variables_row *row = FIND_ROW(run, variables, .name = text_id(name, strlen(name)));
    const char *value = row ? run_text(run, row->value) : "";
    return *value && !value[strspn(value, "0123456789")] ? value : NULL;
}

/* 0 if there is no figure: Slurm prints 0, nothing, or a number near 2^64 for that. */
static uint64_t find_energy_j(const char *output, const char *job)
{
    g_autofree char *prefix = g_strconcat(job, "|", NULL);
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    guint64 energy_j = 0;
    for (char **line = lines; *line; line++)
        if (g_str_has_prefix(*line, prefix))
            g_ascii_string_to_unsigned(*line + strlen(prefix), 10, 1, INT64_MAX, &energy_j, NULL);
    return energy_j;
}

bool slurm_add_energy(struct run *run, GError **error)
{
    const char *job = numeric_variable(run, "SLURM_JOB_ID"), *step = numeric_variable(run, "SLURM_STEP_ID");
    if (!job)
        return profile_refuse(error, PROFILE_ERROR_IO,
                              run_has_note(run, REDACTED_TOPIC) ? "its job's id is redacted"
                                                                : "it did not run under Slurm");
    g_autofree char *output = NULL;
    const char *command[] = {"sacct",  "--noheader", "--parsable2", "--format=JobIDRaw,ConsumedEnergyRaw",
                             "--jobs", job,          NULL};
    if (!g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                      NULL, &output, NULL, NULL, error))
        return false;
    /* Under mpirun, a step holds only the daemons of the other nodes. */
    bool is_own_step =
        step && !numeric_variable(run, "OMPI_COMM_WORLD_SIZE") && !numeric_variable(run, "MPI_LOCALNRANKS");
    g_autofree char *step_name = is_own_step ? g_strconcat(job, ".", step, NULL) : NULL;
    const char *name = step_name && find_energy_j(output, step_name) ? step_name : job;
    uint64_t energy_j = find_energy_j(output, name);
    if (!energy_j)
        return profile_refuse(error, PROFILE_ERROR_IO, "sacct has no ConsumedEnergyRaw for job %s", job);
    ADD_ROW(run, job_energy, .job = run_add_text(run, name), .energy_j = energy_j);
    return true;
}
