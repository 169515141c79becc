/* How far a figure can be trusted. */
#pragma once

/* From best to worst. */
enum basis {
    BASIS_EXACT,
    BASIS_SAMPLED,
    BASIS_MODELLED,
    BASIS_WEAK, /* too little evidence */
    BASIS_UNAVAILABLE
};

/* The word that users see: "exact", "sampled" and so on. */
const char *basis_name(enum basis basis);

/* The basis of a figure that is computed from two others. */
static inline enum basis basis_worst(enum basis a, enum basis b)
{
    return a > b ? a : b;
}

/* The basis of a time that rests on `samples` timer signals. */
enum basis basis_of_samples(double samples);
