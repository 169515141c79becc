/* build: clang -O3 -march=native
 * kind: none
 * variable: none
 * Nothing is worth fixing: the exponentials are worked out once, and the loop over the spins is vectorised
 * and stays in the first cache.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    SPINS = 1024
};

static _Alignas(64) float mx[SPINS], my[SPINS], mz[SPINS];
static _Alignas(64) float precess_cos[SPINS], precess_sin[SPINS], recovery[SPINS];

static void prepare_tissue(float interval)
{
    for (int s = 0; s < SPINS; s++) {
        float t1 = 0.6f + 0.001f * s, t2 = 0.05f + 0.0001f * s;
        float angle = 6.2831853f * interval * (0.2f * s - 100.1f);
        precess_cos[s] = expf(-interval / t2) * cosf(angle);
        precess_sin[s] = expf(-interval / t2) * sinf(angle);
        recovery[s] = 1.0f - expf(-interval / t1);
        mz[s] = 1.0f;
    }
}

/* Tips every spin about the x axis, and lets it precess and relax until the next pulse. */
static void pulse(float tip_cos, float tip_sin)
{
    for (int s = 0; s < SPINS; s++) {
        float x = mx[s];
        float y = tip_cos * my[s] + tip_sin * mz[s];
        float z = tip_cos * mz[s] - tip_sin * my[s];
        mx[s] = precess_cos[s] * x + precess_sin[s] * y;
        my[s] = precess_cos[s] * y - precess_sin[s] * x;
        mz[s] = z + recovery[s] * (1.0f - z);
    }
}

static double echo(void)
{
    double signal = 0.0;
    for (int s = 0; s < SPINS; s++)
        signal += my[s];
    return fabs(signal);
}

int main(int argc, char **argv)
{
    int trains = (int)(20000 * (argc > 1 ? atof(argv[1]) : 1.0));
    prepare_tissue(0.005f);
    double checksum = 0.0;
    for (int train = 0; train < trains; train++) {
        float flip = 0.2f + 0.01f * (train % 70);
        float tip_cos = cosf(flip), tip_sin = sinf(flip);
        for (int p = 0; p < 1000; p++)
            pulse(tip_cos, p % 2 ? tip_sin : -tip_sin);
        checksum += echo();
    }
    printf("checksum %.6e\n", checksum);
    return 0;
}
