/* Rank n holds n + 1 times 24 MiB. */
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    size_t bytes = (size_t)(rank + 1) * 24 << 20;
    char *slab = malloc(bytes);
    memset(slab, 1, bytes);
    MPI_Bcast(slab, 1024, MPI_CHAR, 0, MPI_COMM_WORLD);
    free(slab);
    return MPI_Finalize();
}
