/* For each character of its input, prints the nanoseconds that an empty region and a barrier take. */
#include <omp.h>
#include <stdio.h>

enum {
    CALLS = 10000
};

static volatile int shared_input;

static void region(void)
{
    for (int call = 0; call < CALLS; call++) {
#pragma omp parallel
        (void)shared_input;
    }
}

static void barrier(void)
{
#pragma omp parallel
    for (int call = 0; call < CALLS; call++) {
#pragma omp barrier
    }
}

static double call_ns(void (*batch)(void))
{
    double start_s = omp_get_wtime();
    batch();
    return (omp_get_wtime() - start_s) * 1e9 / CALLS;
}

int main(void)
{
    setlinebuf(stdout);
    while (getchar() != EOF) {
        double region_ns = call_ns(region);
        printf("%.0f %.0f\n", region_ns, call_ns(barrier));
    }
    return 0;
}
