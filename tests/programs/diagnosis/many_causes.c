/* A loop for each of many kinds of issue, so that one small profile reaches most of the advice. */
#include <math.h>
#include <stdlib.h>
#include <time.h>

#define KERNEL static __attribute__((noipa)) void
#define SIDE 1500
#define SHORT 500
#define CELLS 8000000

struct particle {
    double place[3], speed[3], mass, charge;
};

double (*grid)[SIDE], *level, *slope, line[SHORT], other[SHORT], spacing = 3, total;
float echoes[SHORT];
struct particle *particles;

KERNEL sum(void)
{
    double squares = 0;
    for (int i = 0; i < SHORT; i++)
        squares += line[i] * line[i];
    total = squares;
}

KERNEL relax(void)
{
    for (int y = 1; y < 50; y++)
        for (int x = 1; x < SHORT; x++)
            grid[y][x] = 1 + grid[y - 1][x] / (2 + grid[y][x - 1]);
}

KERNEL divide(void)
{
    double by = spacing;
    for (int i = 0; i < SHORT - 1; i++)
        other[i] = line[i] / by;
}

KERNEL fade(void)
{
    for (int i = 0; i < SHORT - 1; i++)
        echoes[i] = 0.5F * echoes[i] + 1e-40F;
}

KERNEL cube(void)
{
    for (int i = 0; i < SHORT; i++)
        other[i] = pow(line[i] + 2, 3) * exp(-spacing);
}

KERNEL walk_columns(void)
{
    for (int x = 0; x < SIDE; x++)
        for (int y = 0; y < SIDE - 1; y++)
            grid[y][x] += 1;
}

KERNEL sweep_twice(void)
{
    for (int i = 1; i < CELLS; i++)
        slope[i] = 0.2 * (level[i - 1] - level[i]);
    for (int i = 1; i < CELLS - 1; i++)
        level[i] += slope[i] - slope[i + 1];
}

KERNEL weigh(void)
{
    for (int i = 0; i < CELLS / 8; i++)
        particles[i].mass += particles[i].charge;
}

KERNEL clear(double *array, int count)
{
    for (int i = 0; i < count; i += 512)
        array[i] = 0;
}

KERNEL allocate(void)
{
    double *flux = malloc(CELLS * sizeof *flux);
    clear(flux, CELLS);
    free(flux);
    for (int i = 0; i < 500000; i++) {
        double *near = malloc(3 * sizeof *near);
        clear(near, 3);
        free(near);
    }
}

int main(void)
{
    static void (*const kernels[])(void) = {sum,          relax,       divide, fade,    cube,
                                            walk_columns, sweep_twice, weigh,  allocate};
    grid = calloc(SIDE, sizeof *grid);
    level = calloc(CELLS, sizeof *level);
    slope = calloc(CELLS, sizeof *slope);
    particles = calloc(CELLS / 8, sizeof *particles);
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++) {
        clock_t start = clock();
        for (long calls = 1; clock() - start < CLOCKS_PER_SEC / 2; calls += calls / 4 + 1)
            for (long call = 0; call < calls; call++)
                kernels[i]();
    }
    return total < 0;
}
