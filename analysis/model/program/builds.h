/* How the program's code was compiled, as far as its debug data tells. */
#pragma once

#include "analysis/model/run/profiled_processor.h"
#include "analysis/model/run/report.h"

enum compiler {
    COMPILER_UNKNOWN,
    COMPILER_GNU,
    COMPILER_CLANG,
    COMPILER_OTHER
};

/* What a build has, by a flag or by the compiler's default. */
enum build_feature {
    BUILD_OPTIMIZES,  /* -O1 or more, which -Og is not */
    BUILD_VECTORIZES, /* all loops where it pays: gcc -O3 or -ftree-vectorize, clang -O2; not gcc 12's -O2 */
    BUILD_NATIVE,     /* it may use the wide vectors of current processors, or was built for its own */
    BUILD_REORDERS,   /* sums may be reordered: -ffast-math, -Ofast, -fassociative-math */
    BUILD_FAST_MATH,  /* -ffast-math or -Ofast */
    BUILD_NO_MATH_ERRNO, /* as Fortran always */
    BUILD_OPENMP_SIMD,   /* -fopenmp or -fopenmp-simd */
    BUILD_CHECKS,        /* -fcheck=bounds, -fsanitize=undefined, --coverage, -ftrapv and the like */
    BUILD_FUSES,         /* it may use FMA */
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
    char **flags; /* as in builds.flags, ending with NULL; NULL if they are not known */
    const struct profiled_processor *processor; /* that they are for */
};

/* Of the compilation unit that holds functions.function. Never NULL; lives as long as the report. */
const struct build *build_of_function(struct report *report, uint64_t function);

/* Those of `flags`, which have blanks between them, that the build is not known to have, be it by another
 * flag or by default: -Ofast has -O3 and -ffast-math. NULL if there are none. Free it with g_free. */
char *build_lacking_flags(const struct build *build, const char *flags);
