/* mpi-call SECONDS...: after each of these pauses, prints the nanoseconds that two kinds of MPI call take on
 * one rank. A batch is long enough to hold its share of count windows. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BATCHES 5
#define CALLS 200000

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void send_nowhere(double *data)
{
    for (int i = 0; i < CALLS; i++)
        MPI_Send(data, 1, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
}

/* Takes the whole path: the datatype's size, the peer's row and the histogram. */
static void send_to_self(double *data)
{
    for (int i = 0; i < CALLS / 2; i++) {
        MPI_Send(data, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD);
        MPI_Recv(data + 1, 1, MPI_DOUBLE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

static double call_ns(void (*run_batch)(double *))
{
    double data[2] = {0}, batch_s[BATCHES];
    for (int batch = 0; batch < BATCHES; batch++) {
        double began_s = MPI_Wtime();
        run_batch(data);
        batch_s[batch] = MPI_Wtime() - began_s;
    }
    qsort(batch_s, BATCHES, sizeof *batch_s, ascending);
    return batch_s[BATCHES / 2] * 1e9 / CALLS;
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    for (int i = 1; i < argc; i++) {
        sleep(strtoul(argv[i], NULL, 10));
        double nowhere_ns = call_ns(send_nowhere);
        printf("call_ns %.1f %.1f\n", nowhere_ns, call_ns(send_to_self));
    }
    return MPI_Finalize();
}
