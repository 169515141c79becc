/* Each rank writes three files of its own, and rank 2 a log. */
#include <mpi.h>
#include <stdio.h>

static void write_file(const char *name, int bytes)
{
    FILE *file = fopen(name, "w");
    fprintf(file, "%*s", bytes, "");
    fclose(file);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < 3; i++) {
        char name[64];
        snprintf(name, sizeof name, "part.%d.%d.nc4", rank, i);
        write_file(name, 100 + rank);
    }
    if (rank == 2)
        write_file("log1.txt", 5);
    return MPI_Finalize();
}
