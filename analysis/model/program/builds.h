/* How the program's code was compiled, as far as its debug data tells. */
#pragma once

#include "analysis/model/run/report.h"

enum compiler {
    COMPILER_UNKNOWN,
    COMPILER_GNU,
    COMPILER_CLANG,
    COMPILER_OTHER
};

/* What a build has, by a flag or by the compiler's default. */
enum build_feature {
    BUILD_OPTIMIZES,  /* -O1 or more */
    BUILD_VECTORIZES, /* all loops where it pays: gcc -O3 or -ftree-vectorize, clang -O2; not gcc 12's -O2 */
    BUILD_NATIVE,     /* it may use the wide vectors and FMA of current processors */
    BUILD_REORDERS,   /* sums may be reordered: -ffast-math, -Ofast, -fassociative-math */
    BUILD_FAST_MATH,  /* -ffast-math or -Ofast */
    BUILD_NO_MATH_ERRNO, /* as Fortran always */
    BUILD_OPENMP_SIMD,   /* -fopenmp or -fopenmp-simd */
    BUILD_CHECKS,        /* -fcheck=bounds, -fsanitize=undefined, --coverage, -ftrapv and the like */
    BUILD_FEATURES
};

enum knowledge {
    NOT_KNOWN, /* as for clang, which records no flags unless asked to */
    KNOWN_ABSENT,
    KNOWN_PRESENT
};

struct build {
    enum compiler compiler;
    unsigned version;   /* the major one; 0 if unknown */
    const char *level;  /* "-O2" as it was given, or "no -O flag"; NULL if unknown */
    const char *checks; /* the flags behind BUILD_CHECKS, with spaces between them; NULL if there are none */
    enum knowledge features[BUILD_FEATURES];
};

/* Of the compilation unit that holds functions.function. Never NULL; lives as long as the report. */
const struct build *build_of_function(struct report *report, uint64_t function);
