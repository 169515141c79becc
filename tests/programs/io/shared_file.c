/* Independent, collective and nonblocking MPI-IO on one file. */
#include <mpi.h>

#define BYTES 40000

int main(int argc, char **argv)
{
    static char data[BYTES];
    int rank;
    MPI_File file;
    MPI_Request request;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_Offset at = (MPI_Offset)rank * BYTES;
    MPI_File_write_at(file, at, data, 1000, MPI_BYTE, MPI_STATUS_IGNORE); /* alone */
    MPI_File_write_at_all(file, at, data, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, at, data, 3000, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_File_read_at_all(file, at, data, BYTES, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_iread_at(file, at, data, 500, MPI_BYTE, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_write_ordered(file, data, 70, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    return MPI_Finalize();
}
