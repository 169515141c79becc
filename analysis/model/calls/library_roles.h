/* The program and its libraries as people speak of them. One library may be many files, as MKL or an MPI is.
 */
#pragma once

#include "analysis/model/run/names.h"

struct library {
    const char *name; /* "FFTW"; for one that is not well known its file's name without the version */
    enum module_kind kind;
    /* The executable, or a library that holds the application, which the executable merely starts. */
    bool is_program;
    bool is_caller; /* its calls count as the program's: it is that, or extends an interpreter */
    bool is_libc;
};

/* NULL for spot's own code and for code outside every module. The report owns the result. */
const struct library *library_at(struct report *report, uint64_t code);

/* A place on a call path: an instruction, or 0 for calls that are not known, and the calls that led there. */
struct path_frame {
    uint64_t code, path;
};

/* Moves to the caller. False, and no move, at the root. */
bool path_frame_step_out(const struct run *run, struct path_frame *frame);
