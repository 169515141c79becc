/* Ranks compute and write. Usage: funnel one|each|shared: rank 0 writes for all, each writes its own file, or
 * all write one through MPI-IO. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>

#define COUNT 20000
#define STEPS 60

static double values[COUNT];

static void write_text(int rank, int parts)
{
    char name[32];
    snprintf(name, sizeof name, "values.%d.txt", rank);
    FILE *file = fopen(name, "w");
    for (int i = 0; file && i < parts * COUNT; i++)
        fprintf(file, "%.17g\n", values[i % COUNT]);
    if (file)
        fclose(file);
}

static void write_shared(int rank)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, "values.dat", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    for (int i = 0; i < COUNT / 2; i++)
        MPI_File_write_at(file, (rank * COUNT + i) * (MPI_Offset)sizeof *values, &values[i], 1, MPI_DOUBLE,
                          MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int step = 0; argc == 2 && step < STEPS; step++) {
        for (int pass = 0; pass < 20; pass++)
            for (int i = 1; i < COUNT; i++)
                values[i] = 0.5 * values[i - 1] + i / 7.0;
        if (strcmp(argv[1], "shared") == 0)
            write_shared(rank);
        else if (strcmp(argv[1], "each") == 0)
            write_text(rank, 1);
        else if (rank == 0)
            write_text(rank, ranks);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return 0;
}
