/* efficiency compute|sleep steady|turns: two ranks, or two threads if built with OpenMP, do one and three
 * units of work between barriers, so the parallel efficiency is 2/3. With `turns` they swap shares at every
 * step. */
#include <string.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#else
#include <mpi.h>
#endif

enum {
    STEPS = 30,
    UNIT_US = 10000,
    UNIT_UPDATES = 2000000,
    CELLS = 4096
};

/* A fixed amount of work, full of the accesses that windows slow. Each step waits for the last, so its speed
 * does not depend on what the core's other hardware thread does. */
static void compute_unit(void)
{
    volatile unsigned cells[CELLS] = {0};
    double x = 1;
    for (unsigned i = 0; i < UNIT_UPDATES; i++) {
        x = x / 3 + 1;
        cells[i * 17 % CELLS] += (unsigned)x;
    }
}

static void sleep_unit(void)
{
    usleep(UNIT_US);
}

static void take_steps(int member, void (*do_unit)(void), int takes_turns)
{
    for (int step = 0; step < STEPS; step++) {
        for (int units = (member + step * takes_turns) % 2 ? 3 : 1; units > 0; units--)
            do_unit();
#ifdef _OPENMP
#pragma omp barrier
#else
        MPI_Barrier(MPI_COMM_WORLD);
#endif
    }
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    void (*do_unit)(void) = strcmp(argv[1], "sleep") == 0 ? sleep_unit : compute_unit;
    int takes_turns = strcmp(argv[2], "turns") == 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
    take_steps(omp_get_thread_num(), do_unit, takes_turns);
    return 0;
#else
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    take_steps(rank, do_unit, takes_turns);
    return MPI_Finalize();
#endif
}
