/* What the compiler would make of a loop, by the flags that it was given or else by the code that it made. */
#pragma once

#include "analysis/model/cache/memory_model.h"
#include "analysis/model/program/builds.h"

struct compiling {
    const struct build *build;
    bool is_fortran;
    bool optimizes, vectorizes, reorders;
    bool is_native;
    double vector_bytes;        /* that it uses now */
    double native_vector_bytes; /* that it would use for the processor of the run */
};

struct compiling compiling_of(struct report *report, const struct program_loop *loop);

static inline bool compiling_has(const struct compiling *compiling, enum build_feature feature)
{
    return compiling->build->features[feature] == KNOWN_PRESENT;
}
