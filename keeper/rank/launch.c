#include "keeper/rank/launch.h"

#include "keeper/rank/procfs.h"
#include "libcollect/protocol/launchers.h"
#include "profile/tables/ids.h"

#include <stdlib.h>
#include <string.h>

/* Listed by name, as other variables with these prefixes hold keys and addresses. */
const char launch_kept_variables[] =
    "SPOT_DIR SPOT_MODE SPOT_OVERHEAD SPOT_START SPOT_DURATION SPOT_START_AT SPOT_STOP_AT SPOT_PAUSED "
    "SPOT_EVENTS SPOT_LABEL SPOT_CHECKPOINT SPOT_SYSFS "
    "OMP_NUM_THREADS OMP_PLACES OMP_PROC_BIND OMP_SCHEDULE OMP_DYNAMIC OMP_NESTED OMP_MAX_ACTIVE_LEVELS "
    "OMP_THREAD_LIMIT OMP_WAIT_POLICY OMP_STACKSIZE OMP_CANCELLATION OMP_TOOL GOMP_CPU_AFFINITY "
    "GOMP_SPINCOUNT KMP_AFFINITY KMP_BLOCKTIME KMP_HW_SUBSET "
    "SLURM_JOB_ID SLURM_STEP_ID SLURM_ARRAY_JOB_ID SLURM_ARRAY_TASK_ID SLURM_RESTART_COUNT "
    "SLURM_CLUSTER_NAME "
    "SLURM_JOB_NAME SLURM_JOB_PARTITION SLURM_JOB_NUM_NODES SLURM_CPUS_PER_TASK "
    "OMPI_COMM_WORLD_SIZE MPI_LOCALNRANKS PMI_SIZE PBS_JOBID LSB_JOBID FLUX_JOB_ID";

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return text ? id_mix(hash, text_id(text, strlen(text))) : hash;
}

/* Variables go into file names, so only digits are taken from them. */
static const char *digits_of(const char *name)
{
    const char *value = getenv(name);
    return value && g_ascii_string_to_unsigned(value, 10, 0, G_MAXUINT32, NULL, NULL) && strlen(value) <= 10
               ? value
               : NULL;
}

static int count_of(const char *name)
{
    const char *digits = digits_of(name);
    return digits ? (int)MIN(strtoul(digits, NULL, 10), G_MAXINT) : 0;
}

/* A requeued job keeps its number, and its steps count from 0 again. */
static char *within_job(const char *step)
{
    const char *job = digits_of("SLURM_JOB_ID");
    int restarts = count_of("SLURM_RESTART_COUNT");
    if (!job)
        return g_strdup(step);
    return restarts ? g_strdup_printf("%sr%d.%s", job, restarts, step) : g_strdup_printf("%s.%s", job, step);
}

/* Without the job's number: ranks that mpirun starts through ssh would not know it. */
static char *id_from_hash(uint64_t hash)
{
    return g_strdup_printf("%012" G_GINT64_MODIFIER "x", hash >> 16);
}

/* 0 unless the process is one of Hydra's proxies. Those of one launch all report to the same port. */
static uint64_t hash_hydra_proxy(int pid)
{
    g_auto(GStrv) words = procfs_words(pid, "cmdline");
    if (!*words || !g_str_has_suffix(*words, "hydra_pmi_proxy"))
        return 0;
    uint64_t hash = 0;
    for (char **word = words; word[1]; word++)
        if (!strcmp(*word, "--control-port") || (hash && !strcmp(*word, "--pgid")))
            hash = mix_text(hash, word[1]);
    return hash;
}

/* NULL unless the process is part of a launch by this launcher. */
static char *name_launch(const struct launcher *launcher, int pid)
{
    if (launcher->naming == NAMED_BY_STEP) {
        const char *step = digits_of("SLURM_STEP_ID");
        return step && digits_of("SLURM_JOB_ID") ? within_job(step) : NULL;
    }
    if (!getenv(launcher->rank_variable))
        return NULL;
    uint64_t hash = 0;
    for (const char *const *name = launcher->name_variables; *name; name++)
        hash = mix_text(hash, getenv(*name));
    for (int i = 0; launcher->naming == NAMED_BY_HYDRA && i < MAX_WRAPPING_PROCESSES && !hash && pid > 1;
         i++) {
        pid = procfs_parent(pid);
        hash = hash_hydra_proxy(pid);
    }
    return hash ? id_from_hash(hash) : NULL;
}

static char *name_job(void)
{
    static const char *const names[] = {"PBS_JOBID", "LSB_JOBID", "SLURM_JOB_ID"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        if (getenv(names[i]))
            return id_from_hash(mix_text(0, getenv(names[i])));
    return NULL;
}

static bool is_inherited(const char *variable, int parent)
{
    g_autofree char *value = procfs_variable(parent, variable);
    return g_strcmp0(value, getenv(variable)) == 0;
}

static void read_launcher(struct launch_facts *launch, const struct launcher *launcher, int parent)
{
    launch->size = count_of(launcher->size_variable);
    int rank = digits_of(launcher->rank_variable) ? count_of(launcher->rank_variable) : -1;
    launch->rank = rank < (launch->size ? launch->size : G_MAXINT) ? rank : -1;
    launch->is_task = !is_inherited(launcher->rank_variable, parent);
    for (const char *const *name = launcher->name_variables; *name; name++)
        launch->is_task |= !is_inherited(*name, parent);
    if (launcher->naming == NAMED_BY_STEP)
        launch->cluster = getenv("SLURM_CLUSTER_NAME");
}

void launch_identify(struct launch_facts *launch, const struct segment *segment)
{
    *launch = (struct launch_facts){.rank = -1};
    int parent = procfs_parent(segment->pid);
    for (const struct launcher *launcher = launchers; launcher->rank_variable && !launch->id; launcher++)
        if ((launch->id = name_launch(launcher, segment->pid)))
            read_launcher(launch, launcher, parent);
    if (!launch->id) {
        launch->id = name_job();
        launch->is_whole_job = true;
    }
    uint64_t host = mix_text(0, g_get_host_name());
    launch->siblings = id_from_hash(id_mix(id_mix(host, parent), procfs_start_ticks(parent)));
    uint64_t program = text_id(segment->program, strnlen(segment->program, sizeof segment->program));
    launch->program = id_from_hash(mix_text(program, launch->id));
    g_autofree char *process = id_from_hash(id_mix(id_mix(host, segment->pid), segment->start_ns));
    launch->own = within_job(process);
}

void launch_clear(struct launch_facts *launch)
{
    g_free(launch->id);
    g_free(launch->siblings);
    g_free(launch->program);
    g_free(launch->own);
}

static void place_alone(const struct launch_facts *launch, const char *run_id, struct identity *identity)
{
    identity->run_id = g_strdup(run_id);
    identity->detail = g_strdup(launch->own);
    identity->size = 1;
}

/* The size is 0 where the launcher gives none: ranks that MPI has reached must agree with the others. */
static char *describe(const struct launch_facts *launch, int size)
{
    return g_strdup_printf("%d ranks%s%s", size, launch->cluster ? " on " : "",
                           launch->cluster ? launch->cluster : "");
}

static void place_by_mpi(const struct launch_facts *launch, int rank, int size, struct identity *identity)
{
    /* Under a launcher that does not match their MPI, all processes believe that they are rank 0 of 1. */
    if (size == 1) {
        place_alone(launch, launch->size == 1 ? launch->id : launch->own, identity);
        return;
    }
    /* Where all launches of a job have one id, each rank finds the next free suffix by itself, on which only
     * launches of one size agree. */
    identity->run_id = launch->is_whole_job
                           ? id_from_hash(mix_text(size, launch->id ? launch->id : launch->siblings))
                           : g_strdup(launch->id);
    identity->detail = describe(launch, launch->size || launch->is_whole_job ? size : 0);
    identity->rank = rank;
    identity->size = size;
}

/* Scripts, helpers and children have the launcher's variables too, and so have the copies of a serial program
 * that it starts side by side. */
static bool is_rank(const struct launch_facts *launch, const struct segment *segment, bool has_finished)
{
    if (launch->rank < 0 || launch->size == 1)
        return false;
    if (segment->uses_mpi || segment->mpi_sign == MPI_SIGN_USED)
        return true;
    return segment->mpi_sign == MPI_SIGN_LINKED && !has_finished && (launch->is_task || !segment->is_child);
}

static void place_by_launcher(const struct launch_facts *launch, const struct segment *segment,
                              struct identity *identity)
{
    /* A helper that took the name of the real rank's file would drive that rank out of its run. */
    bool is_certain = launch->is_task || (segment->uses_mpi && !segment->is_child);
    identity->run_id = g_strdup(is_certain ? launch->id : launch->program);
    identity->detail = describe(launch, launch->size);
    identity->rank = launch->rank;
    identity->size = MAX(launch->size, launch->rank + 1);
    identity->is_from_launcher = true;
    identity->lacks_size = !launch->size;
}

void launch_place(const struct launch_facts *launch, const struct segment *segment, bool has_finished,
                  struct identity *identity)
{
    bool uses_mpi = segment->uses_mpi;
    int rank = segment->rank, size = segment->size;
    bool is_from_mpi = uses_mpi && rank >= 0 && rank < size;
    /* What MPI gave outlasts a wild write. */
    if (!is_from_mpi && identity->size > 1 && !identity->is_from_launcher)
        return;
    launch_clear_identity(identity);
    *identity = (struct identity){.uses_mpi = uses_mpi};
    if (is_from_mpi)
        place_by_mpi(launch, rank, size, identity);
    else if (is_rank(launch, segment, has_finished))
        place_by_launcher(launch, segment, identity);
    else
        place_alone(launch, launch->own, identity);
}

void launch_clear_identity(struct identity *identity)
{
    g_free(identity->run_id);
    g_free(identity->detail);
}
