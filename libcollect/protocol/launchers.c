#include "libcollect/protocol/launchers.h"

#include <stdlib.h>

const struct launcher launchers[] = {
    /* Open MPI 4's namespace repeats, but its key is random. Version 5's names mpirun's host and pid. */
    {"OMPI_COMM_WORLD_RANK",
     "OMPI_COMM_WORLD_SIZE",
     NAMED_BY_VARIABLES,
     {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid", "OMPI_MCA_orte_precondition_transports"}},
    {"PMI_RANK", "PMI_SIZE", NAMED_BY_HYDRA, {"I_MPI_HYDRA_UUID"}},
    {"PMI_ID", "PMI_SIZE", NAMED_BY_HYDRA, {"I_MPI_HYDRA_UUID"}},
    {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", NAMED_BY_VARIABLES, {"MPIRUN_ID"}},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", NAMED_BY_VARIABLES, {"FLUX_JOB_ID"}},
    /* On Cray's machines, srun sets the variables of PALS too. */
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", NAMED_BY_STEP, {NULL}},
    {"PALS_RANKID", "PMI_SIZE", NAMED_BY_VARIABLES, {"PALS_APID"}},
    {"ALPS_APP_PE", "PMI_SIZE", NAMED_BY_VARIABLES, {"ALPS_APP_ID"}},
    {"PMIX_RANK", "PMI_SIZE", NAMED_BY_VARIABLES, {"PMIX_NAMESPACE"}},
    {"PMI_RANK", "PMI_SIZE", NAMED_BY_VARIABLES, {"PMI_KVSNAME", "PMI_JOBID"}},
    {0}};

const char *launchers_rank(void)
{
    const char *rank = NULL;
    /* A batch script has a rank too, but no step. */
    for (const struct launcher *launcher = launchers; !rank && launcher->rank_variable; launcher++)
        if (launcher->naming != NAMED_BY_STEP || getenv("SLURM_STEP_ID"))
            rank = getenv(launcher->rank_variable);
    return rank;
}
