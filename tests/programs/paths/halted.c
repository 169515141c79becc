/* Rank 0 computes while rank 1 waits in a barrier. Halfway, a shell runs the argument with the two ranks'
 * process ids as $0 and $1. */
#include "work.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank, pid = getpid(), pids[2];
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Gather(&pid, 1, MPI_INT, pids, 1, MPI_INT, 0, MPI_COMM_WORLD);
    if (rank == 0) {
        char command[512];
        snprintf(command, sizeof command, "sh -c '%s' %d %d &", argv[1], pids[0], pids[1]);
        compute_for(0.2);
        if (system(command) != 0)
            return 1;
        compute_for(0.4);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Finalize();
}
