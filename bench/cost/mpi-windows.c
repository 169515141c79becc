/* mpi-windows SECONDS: steps of 100 us with a barrier after each. A window is a series of steps in which any
 * rank was slow. Its skew is how far apart the ranks became slow, or quick again; all its length if one never
 * did. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define STEP_S 100e-6
#define SLOW_FACTOR 3

/* A hiccup of the machine slows one step, and a window several. */
#define FEWEST_SLOW_STEPS 3

enum {
    MAX_STEPS = 1 << 20,
    CELLS = 4096
};

static volatile int cells[CELLS];
static double began_s[MAX_STEPS + 1], excess_s[MAX_STEPS], worst_s[MAX_STEPS], skews_s[MAX_STEPS];

/* CPU time, so that losing the CPU does not look like a window. */
static double work_s(long updates)
{
    struct timespec start, end;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (long i = 0; i < updates; i++)
        cells[i * 17 % CELLS]++;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    return (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
}

static long updates_in_a_step(void)
{
    const long trial = 100000;
    double quickest_s = 1;
    for (int i = 0; i < 1000; i++) {
        double took_s = work_s(trial);
        quickest_s = took_s < quickest_s ? took_s : quickest_s;
    }
    long updates = (long)((double)trial * STEP_S / quickest_s);
    MPI_Bcast(&updates, 1, MPI_LONG, 0, MPI_COMM_WORLD);
    return updates;
}

static double spread_over_ranks(double value)
{
    double extremes[2] = {value, -value};
    MPI_Allreduce(MPI_IN_PLACE, extremes, 2, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return extremes[0] + extremes[1];
}

/* Of the window of the steps from `first` to before `end`. Steps start together on all ranks. */
static double skew_s(int first, int end)
{
    int from = first, until = end;
    while (from < end && excess_s[from] == 0)
        from++;
    while (until > first && excess_s[until - 1] == 0)
        until--;
    double opening_s = spread_over_ranks(began_s[from] - began_s[first]);
    double closing_s = spread_over_ranks(began_s[end] - began_s[until]);
    return opening_s > closing_s ? opening_s : closing_s;
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void print_windows(int steps, int rank, int ranks)
{
    struct timespec tick;
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    double tick_s = (double)tick.tv_nsec / 1e9, own_loss_s = 0, job_loss_s = 0;
    int windows = 0, close = 0;
    MPI_Allreduce(excess_s, worst_s, steps, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    for (int first = 0, end; first < steps; first = end + 1) {
        for (end = first; end < steps && worst_s[end] > 0; end++) {
            own_loss_s += excess_s[end];
            job_loss_s += worst_s[end];
        }
        if (end - first >= FEWEST_SLOW_STEPS) {
            skews_s[windows] = skew_s(first, end);
            close += skews_s[windows++] <= tick_s;
        }
    }
    MPI_Allreduce(MPI_IN_PLACE, &own_loss_s, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    qsort(skews_s, windows, sizeof *skews_s, ascending);
    if (rank == 0 && windows)
        printf("%.0f %d %.0f %.1f %.1f %.2f\n", tick_s * 1e3, windows, 100.0 * close / windows,
               skews_s[windows / 2] * 1e3, skews_s[windows - 1] * 1e3, job_loss_s * ranks / own_loss_s);
    else if (rank == 0)
        puts("no windows");
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    double wanted = argc > 1 ? strtod(argv[1], NULL) / STEP_S : 1;
    int steps = wanted < MAX_STEPS ? (int)wanted : MAX_STEPS;
    long updates = updates_in_a_step();
    for (int step = 0; step < steps; step++) {
        began_s[step] = MPI_Wtime();
        double took_s = work_s(updates);
        excess_s[step] = took_s > SLOW_FACTOR * STEP_S ? took_s - STEP_S : 0;
        MPI_Barrier(MPI_COMM_WORLD);
    }
    began_s[steps] = MPI_Wtime();
    print_windows(steps, rank, ranks);
    return MPI_Finalize();
}
