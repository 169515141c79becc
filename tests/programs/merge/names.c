/* Each array has a line of its own for its allocation, which ends with what the program calls it. The kernels
 * use the same names, so a wrong name shows. */
#include <stdio.h>
#include <stdlib.h>

#define APART __attribute__((noinline))
#define SIDE 64
#define LENGTH ((size_t)SIDE * SIDE)
#define SMOOTH(i) (smooth[i] = rough[i] + rough[(i) + 1])

struct car {
    double weight;
    int model, colour;
    char plate[48];
};

struct grid {
    int side;
    double *rho, *flux;
};

double weights[LENGTH];
volatile int side = SIDE;

APART void *checked(size_t bytes)
{
    void *memory = calloc(bytes, 1);
    if (!memory)
        abort();
    return memory;
}

APART void multiply(int n, double (*kin)[SIDE], double (*score)[SIDE])
{
    for (int t = 0; t < 4; t++)
        for (int a = 0; a < n; a++) {
            double own = score[a][t];
            for (int b = 0; b < n; b++)
                kin[a][b] += own * score[b][t];
        }
}

APART void advance(struct grid *grid)
{
    int length = grid->side * grid->side;
#pragma omp parallel for
    for (int cell = 1; cell < length; cell++)
        grid->flux[cell] = grid->rho[cell] * weights[cell] + grid->rho[cell - 1];
}

APART int count_red(const struct car *cars, int n)
{
    int count = 0;
    for (int i = 0; i < n; i++)
        count += cars[i].model * cars[i].colour;
    return count;
}

APART void shift(int n, float **table, const int *order)
{
    for (int column = 0; column < n * n; column++)
        for (int row = 0; row < n / 8; row++)
            table[row][order[column]] += 1;
}

APART void filter(int n, float *smooth, const float *rough)
{
    for (int i = 0; i < n - 1; i++)
        SMOOTH(i);
}

int main(void)
{
    int n = side, total = 0;
    double(*kin)[SIDE] = calloc(SIDE, sizeof *kin);     /* kin */
    double(*score)[SIDE] = calloc(SIDE, sizeof *score); /* score */
    struct grid *grid = calloc(1, sizeof *grid);
    grid->side = n;
    grid->rho = checked(LENGTH * sizeof(double));                       /* grid->rho */
    grid->flux = (double *)checked(LENGTH * sizeof(double));            /* grid->flux */
    struct car *cars = checked(LENGTH * sizeof *cars);                  /* cars */
    int *order = checked(LENGTH * sizeof *order);                       /* order */
    float *rough = checked(LENGTH * sizeof *rough), *smooth, *table[8]; /* rough */
    if (posix_memalign((void **)&smooth, 64, LENGTH * sizeof *smooth))  /* smooth */
        return 1;
    for (int row = 0; row < n / 8; row++)
        table[row] = calloc(LENGTH, sizeof(float)); /* table */
    for (int round = 0; round < 3; round++) {
        multiply(n, kin, score);
        advance(grid);
        total += count_red(cars, n * n);
        shift(n, table, order);
        filter(n * n, smooth, rough);
    }
    printf("%g\n", total + kin[1][1] + smooth[1]);
    exit(0);
}
