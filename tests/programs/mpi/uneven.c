/* uneven SHARES...: rank r works for SHARES[r] units between barriers. With UNEVEN_SLEEPS set, the work is
 * sleep. Each rank prints its time outside MPI, its time in all, the time that it planned to work, and the
 * time by which tracing delayed its work. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define STEPS 12
#define UNIT_S 0.03

/* Tracing slows the loop below by more than this; counting and a busy machine by less. */
#define TRACED_SLOWDOWN 3
#define MOST_PIECES (1 << 18)

static volatile double sink[512];

/* The work comes in equal pieces. These are their CPU times. */
static double pieces_s[MOST_PIECES];
static int piece_count;

static double cpu_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void work_until(double end_s)
{
    while (MPI_Wtime() < end_s && piece_count < MOST_PIECES) {
        double start_s = cpu_s();
        for (int i = 0; i < 1 << 16; i++) /* the work */
            sink[i % 512] += i;
        pieces_s[piece_count++] = cpu_s() - start_s;
    }
}

static int compare_times(const void *one, const void *other)
{
    double a = *(const double *)one, b = *(const double *)other;
    return (a > b) - (a < b);
}

/* What the slow pieces took beyond the median. */
static double delay_s(void)
{
    qsort(pieces_s, piece_count, sizeof *pieces_s, compare_times);
    double usual_s = pieces_s[piece_count / 2], sum_s = 0;
    for (int i = 0; i < piece_count; i++)
        if (pieces_s[i] > TRACED_SLOWDOWN * usual_s)
            sum_s += pieces_s[i] - usual_s;
    return sum_s;
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    double began_s = MPI_Wtime(), worked_s = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double shares = strtod(argv[1 + rank % (argc - 1)], NULL);
    for (int step = 0; step < STEPS; step++) {
        double start_s = MPI_Wtime();
        if (getenv("UNEVEN_SLEEPS"))
            usleep((useconds_t)(shares * UNIT_S * 1e6));
        else
            work_until(start_s + shares * UNIT_S);
        worked_s += MPI_Wtime() - start_s;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    double span_s = MPI_Wtime() - began_s;
    int status = MPI_Finalize();
    printf("%f %f %f %f\n", worked_s, span_s, STEPS * shares * UNIT_S, delay_s());
    return status;
}
