/* Rank 0 waits in MPI for the others, and each prints the time inside and around its regions. With an
 * argument, each only sleeps in a region, rank 5 for longest, and rank 3 not at all. */
#include <mpi.h>
#include <spot.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(int count, char **words)
{
    int rank;
    MPI_Init(&count, &words);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (count > 1) {
        if (rank != 3) {
            spot_begin("outer");
            spot_begin("nap");
            usleep(rank == 5 ? 300000 : 1000);
            spot_end("nap");
            spot_end("outer");
        }
        return MPI_Finalize();
    }
    double outside_s = -MPI_Wtime();
    spot_begin("step");
    double inside_s = -MPI_Wtime();
    if (rank) {
        static volatile double cells[1 << 14];
        spot_begin("late");
        for (clock_t end = clock() + CLOCKS_PER_SEC / 2; clock() < end;)
            for (int i = 0; i < 1 << 14; i++)
                cells[i] += 1;
        spot_end("late");
    }
    double waited_s = -MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    waited_s += MPI_Wtime();
    inside_s += MPI_Wtime();
    spot_end("step");
    outside_s += MPI_Wtime();
    printf("%d %.9f %.9f %.9f\n", rank, inside_s, outside_s, waited_s);

    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, rank ? "one" : "zero", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &file);
    spot_begin("write");
    for (int i = 0; i < 1000; i++) {
        static char bytes[1 << 20];
        MPI_File_write_at(file, 0, bytes, sizeof bytes, MPI_BYTE, MPI_STATUS_IGNORE);
    }
    spot_end("write");
    MPI_File_close(&file);
    MPI_Finalize();
}
