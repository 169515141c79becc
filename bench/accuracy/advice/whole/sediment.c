/* build: gcc -O2
 * kind: memory-churn
 * variable: budget
 * Every step gets fresh zeroed work arrays from the kernel and gives them back; they can be kept, but then
 * the budget, which is added to, must still be cleared in each step.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct river {
    int reaches;
    double *bed, *discharge;
};

static double *new_field(int n)
{
    double *field = calloc(n, sizeof *field);
    if (!field) {
        perror("calloc");
        exit(1);
    }
    return field;
}

static void find_slope(const struct river *river, double *slope)
{
    for (int i = 0; i < river->reaches - 1; i++)
        slope[i] = 0.02 * (river->bed[i] - river->bed[i + 1]);
}

static void find_load(const struct river *river, const double *slope, double *load)
{
    for (int i = 0; i < river->reaches - 1; i++)
        load[i] = 0.8 * river->discharge[i] * slope[i];
}

static void add_transport(int reaches, const double *load, double *budget)
{
    for (int i = 1; i < reaches - 1; i++)
        budget[i] += load[i - 1] - load[i];
}

static void add_landslides(int reaches, int step, double *budget)
{
    for (int i = 1 + step % 97; i < reaches - 1; i += 97)
        budget[i] += 0.003;
}

static void advance(struct river *river, int step)
{
    int n = river->reaches;
#ifdef FIXED
    static double *slope, *load, *budget;
    if (!slope) {
        slope = new_field(n);
        load = new_field(n);
        budget = new_field(n);
    }
    memset(budget, 0, n * sizeof *budget);
#else
    double *slope = new_field(n);
    double *load = new_field(n);
    double *budget = new_field(n);
#endif
    find_slope(river, slope);
    find_load(river, slope, load);
    add_landslides(n, step, budget);
    add_transport(n, load, budget);
    for (int i = 1; i < n - 1; i++)
        river->bed[i] += budget[i];
#ifndef FIXED
    free(budget);
    free(load);
    free(slope);
#endif
}

int main(int argc, char **argv)
{
    int steps = (int)(5000 * (argc > 1 ? atof(argv[1]) : 1.0));
    struct river river = {.reaches = 60000};
    river.bed = new_field(river.reaches);
    river.discharge = new_field(river.reaches);
    for (int i = 0; i < river.reaches; i++) {
        river.bed[i] = 0.01 * (river.reaches - i) + 0.1 * (i % 13);
        river.discharge[i] = 2.0 + 1e-4 * i;
    }
    for (int step = 0; step < steps; step++)
        advance(&river, step);
    double checksum = 0.0;
    for (int i = 0; i < river.reaches; i++)
        checksum += river.bed[i];
    printf("checksum %.10e\n", checksum);
    free(river.bed);
    free(river.discharge);
    return 0;
}
