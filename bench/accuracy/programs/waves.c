/* Maxwell's equations on a Yee grid: a cavity with a dielectric sphere rings down into absorbing layers.
 * The seven fields take about 100 MB. Usage: waves STEPS */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    NX = 140,
    NY = 150,
    NZ = 170,
    LAYER = 10,
    ENERGY_EVERY = 20
};
static const float COURANT = 0.5f;

typedef float field[NX][NY][NZ];
static field ex, ey, ez, hx, hy, hz, inverse_eps;
static float damping[LAYER];

/* Every cell starts with a field, because a front that runs into zeros leaves slow subnormal numbers. */
static void initialise(void)
{
    for (int i = 0; i < NX; i++)
        for (int j = 0; j < NY; j++)
            for (int k = 0; k < NZ; k++) {
                float x = i - 0.5f * NX, y = j - 0.4f * NY, z = k - 0.6f * NZ;
                float r2 = x * x + y * y + z * z;
                inverse_eps[i][j][k] = r2 < 30 * 30 ? 0.25f : 1;
                if (i > 0 && j > 0 && k > 0) {
                    ex[i][j][k] = -y / (200 + r2);
                    ey[i][j][k] = x / (200 + r2);
                }
            }
    for (int depth = 0; depth < LAYER; depth++)
        damping[depth] = expf(-0.002f * (LAYER - depth) * (LAYER - depth));
}

static void update_magnetic(void)
{
    for (int i = 0; i < NX - 1; i++)
        for (int j = 0; j < NY - 1; j++)
            for (int k = 0; k < NZ - 1; k++) {
                hx[i][j][k] -= COURANT * (ez[i][j + 1][k] - ez[i][j][k] - ey[i][j][k + 1] + ey[i][j][k]);
                hy[i][j][k] -= COURANT * (ex[i][j][k + 1] - ex[i][j][k] - ez[i + 1][j][k] + ez[i][j][k]);
                hz[i][j][k] -= COURANT * (ey[i + 1][j][k] - ey[i][j][k] - ex[i][j + 1][k] + ex[i][j][k]);
            }
}

static void update_electric(void)
{
    for (int i = 1; i < NX; i++)
        for (int j = 1; j < NY; j++)
            for (int k = 1; k < NZ; k++) {
                float c = COURANT * inverse_eps[i][j][k];
                ex[i][j][k] += c * (hz[i][j][k] - hz[i][j - 1][k] - hy[i][j][k] + hy[i][j][k - 1]);
                ey[i][j][k] += c * (hx[i][j][k] - hx[i][j][k - 1] - hz[i][j][k] + hz[i - 1][j][k]);
                ez[i][j][k] += c * (hy[i][j][k] - hy[i - 1][j][k] - hx[i][j][k] + hx[i][j - 1][k]);
            }
}

static void absorb(field f)
{
    for (int depth = 0; depth < LAYER; depth++)
        for (int j = 0; j < NY; j++)
            for (int k = 0; k < NZ; k++) {
                f[depth][j][k] *= damping[depth];
                f[NX - 1 - depth][j][k] *= damping[depth];
            }
    for (int i = 0; i < NX; i++)
        for (int depth = 0; depth < LAYER; depth++)
            for (int k = 0; k < NZ; k++) {
                f[i][depth][k] *= damping[depth];
                f[i][NY - 1 - depth][k] *= damping[depth];
            }
    for (int i = 0; i < NX; i++)
        for (int j = 0; j < NY; j++)
            for (int depth = 0; depth < LAYER; depth++) {
                f[i][j][depth] *= damping[depth];
                f[i][j][NZ - 1 - depth] *= damping[depth];
            }
}

static double energy(void)
{
    double sum = 0;
    for (int i = 0; i < NX; i++)
        for (int j = 0; j < NY; j++)
            for (int k = 0; k < NZ; k++) {
                float e2 = ex[i][j][k] * ex[i][j][k] + ey[i][j][k] * ey[i][j][k] + ez[i][j][k] * ez[i][j][k];
                float h2 = hx[i][j][k] * hx[i][j][k] + hy[i][j][k] * hy[i][j][k] + hz[i][j][k] * hz[i][j][k];
                sum += e2 / inverse_eps[i][j][k] + h2;
            }
    return sum / 2;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: waves STEPS\n", stderr);
        return 2;
    }
    long steps = strtol(argv[1], NULL, 10);
    double checksum = 0;
    initialise();
    for (long step = 0; step < steps; step++) {
        update_magnetic();
        absorb(hx);
        absorb(hy);
        absorb(hz);
        update_electric();
        absorb(ex);
        absorb(ey);
        absorb(ez);
        ez[NX / 3][NY / 2][NZ / 3] += sinf(0.15f * step);
        if (step % ENERGY_EVERY == 0)
            checksum += energy();
    }
    printf("checksum %.10e\n", checksum);
    return 0;
}
