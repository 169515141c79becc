/* build: clang -O2 -g
 * kind: denormals
 * variable: solute
 * Away from the wells the concentration decays into the subnormal range and stays there, which slows every
 * operation on it.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#ifdef FIXED
#include <xmmintrin.h>
#endif

enum {
    ROWS = 160,
    COLUMNS = 320,
    STEPS = 8000
};

static float solute[ROWS][COLUMNS], updated[ROWS][COLUMNS], retention[ROWS][COLUMNS];

static void survey_soil(void)
{
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            retention[row][column] = 0.93f + 0.003f * (float)((row / 8 + column / 12) % 5);
}

static void leak_from_wells(int step)
{
    float dose = 1.0f + 0.01f * (float)(step % 50);
    solute[40][20] += dose;
    solute[110][35] += 0.5f * dose;
}

static void transport(float dispersion, float drift)
{
    float stay = 1.0f - 4.0f * dispersion - drift;
    for (int row = 1; row < ROWS - 1; row++)
        for (int column = 1; column < COLUMNS - 1; column++) {
            float around = solute[row - 1][column] + solute[row + 1][column] + solute[row][column - 1] +
                           solute[row][column + 1];
            float mixed = stay * solute[row][column] + dispersion * around + drift * solute[row][column - 1];
            updated[row][column] = retention[row][column] * mixed;
        }
    memcpy(solute, updated, sizeof solute);
}

static double dissolved_mass(void)
{
    double mass = 0.0;
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            mass += solute[row][column];
    return mass;
}

int main(int argc, char **argv)
{
    int steps = (int)(STEPS * (argc > 1 ? atof(argv[1]) : 1.0));
#ifdef FIXED
    _mm_setcsr(_mm_getcsr() | 0x8040); /* flush to zero, and read subnormal numbers as zero */
#endif
    survey_soil();
    for (int step = 0; step < steps; step++) {
        leak_from_wells(step);
        transport(0.14f, 0.02f);
    }
    printf("checksum %.6e\n", dissolved_mass());
    return 0;
}
