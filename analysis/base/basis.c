#include "analysis/base/basis.h"

/* Fewer samples leave a standard error of over 20 %. */
#define ENOUGH_SAMPLES 25

const char *basis_name(enum basis basis)
{
    static const char *const names[] = {"exact", "sampled", "modelled", "weak", "unavailable"};
    return names[basis];
}

enum basis basis_of_samples(double samples)
{
    return samples < ENOUGH_SAMPLES ? BASIS_WEAK : BASIS_SAMPLED;
}
