/* Signs that a process is a rank although no wrapper has been called. They matter only under a launcher. */
#include "libcollect/base/interpose.h"
#include "libcollect/lifecycle/rank.h"
#include "libcollect/protocol/launchers.h"
#include "libcollect/state/parts.h"
#include "libcollect/trigger/function_search.h"
#include "wrappers/mpi/families/library.h"

#include <dlfcn.h>

static bool has_launcher;

/* The stubs that serial builds bring have no profiling interface. */
static void look_for_mpi(void)
{
    has_launcher = launchers_rank();
    if (!has_launcher)
        return;
    if (dlsym(RTLD_NEXT, "MPI_Init"))
        rank_expect_mpi(MPI_SIGN_LINKED);
    else if (function_search_in_executable("PMPI_Init"))
        rank_expect_mpi(MPI_SIGN_USED);
    dlerror();
}

/* Julia, for one, calls MPI through dlsym on the library's own handle. */
__attribute__((destructor)) static void ask_whether_mpi_ran(void)
{
    if (!has_launcher || library_state != LIBRARY_UNSEEN || !interpose_exists("PMPI_Initialized"))
        return;
    int (*initialized)(int *) = interpose_find("PMPI_Initialized");
    int has_run = 0;
    if (initialized && initialized(&has_run) == 0 && has_run)
        rank_expect_mpi(MPI_SIGN_USED);
}

static const struct collector_part unseen_mpi_part = {.start_process = look_for_mpi};
REGISTER(collector_parts, unseen_mpi_part);
