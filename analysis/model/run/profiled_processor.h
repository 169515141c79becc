/* What models and advice must know of the kind of processor that a run was on, which need not be this one's.
 * The sizes of its caches and lines are in the profile itself. */
#pragma once

#include "profile/profile.h"

/* What the flags of GCC or clang let them use. */
struct build_target {
    bool is_native;  /* all that the processor which compiled it has */
    bool is_current; /* that, or at least the wide vectors of current models */
    bool has_fma;
};

struct profiled_processor {
    const char *loader;           /* the name that its ABI gives the dynamic loader, up to the version */
    unsigned widest_access_bytes; /* of a load or store of one register */
    unsigned narrow_vector_bytes; /* every current model has wider vectors than this */
    unsigned atomic_bytes;        /* the length of an atomic instruction, at most */
    unsigned extended_bytes;      /* of a number in PRECISION_EXTENDED */
    const char *native_flags;     /* make GCC and clang compile for the processor that they run on */
    const char *wide_flags;       /* and use its wider vectors */
    const char *flush_to_zero;    /* how a C program has subnormal numbers taken for 0 */
    bool has_mm_intrinsics;       /* such as _mm_stream_pd */
    struct build_target (*target_of_flags)(const char *const *flags); /* which end with NULL */
};

/* By the loader among the run's modules. A run without a known one is taken to be of x86-64. */
const struct profiled_processor *profiled_processor_of(const struct run *run);
