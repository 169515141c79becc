/* Diffusion along a rod, with the fluxes in a temporary array. Allocating that in every step makes the kernel
 * fault its pages in again; allocating a small one for every cell spends the time in malloc and free. */
#include "../example.h"

#define STENCIL 3

KERNEL void diffuse(long cells, double *heat, double *flux)
{
    for (long i = 0; i < cells - 1; i++)
        flux[i] = 0.25 * (heat[i + 1] - heat[i]);
    for (long i = 1; i < cells - 1; i++)
        heat[i] += flux[i] - flux[i - 1];
}

KERNEL void step_with_fresh_array(long cells, double *heat)
{
    double *flux = NEW_ARRAY(double, cells);
    diffuse(cells, heat, flux);
    free(flux);
}

KERNEL void step_with_small_arrays(long cells, double *heat)
{
    for (long i = 0; i + STENCIL <= cells; i += STENCIL) {
        double *near = NEW_ARRAY(double, STENCIL);
        diffuse(STENCIL, heat + i, near);
        free(near);
    }
}

int main(int argc, char **argv)
{
    enum {
        FRESH,
        KEPT,
        SMALL,
        LOCAL
    };
    static const char *const versions[] = {"fresh", "kept", "small", "local", NULL};
    int version = choose_version(argc, argv, versions, "[STEPS [CELLS]]");
    long steps = size_argument(argc, argv, 2, 200), cells = size_argument(argc, argv, 3, 5000000);
    double *heat = NEW_ARRAY(double, cells), *kept = NEW_ARRAY(double, cells), local[STENCIL];
    for (long i = 0; i < cells; i++)
        heat[i] = (double)(i * i % 1001);
    for (long step = 0; step < steps; step++) {
        if (version == FRESH)
            step_with_fresh_array(cells, heat);
        else if (version == KEPT)
            diffuse(cells, heat, kept);
        else if (version == SMALL)
            step_with_small_arrays(cells, heat);
        else
            for (long i = 0; i + STENCIL <= cells; i += STENCIL)
                diffuse(STENCIL, heat + i, local);
    }
    printf("heat in the middle %.17g\n", heat[cells / 2]);
    free(heat);
    free(kept);
    return 0;
}
