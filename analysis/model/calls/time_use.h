/* What a thread's time is used for, by the names on its call path. */
#pragma once

#include "analysis/model/calls/io_names.h"

/* They add up to a thread's wall time. */
enum time_use {
    USE_COMPUTE, /* all that is none of the others, so also sleeping and waiting for a CPU */
    USE_MPI,
    USE_OPENMP_WAIT,
    USE_IO,     /* on and off the CPU, with formatting and with MPI's file calls */
    USE_KERNEL, /* the kernel_ns of samples of USE_COMPUTE */
    USE_COUNT
};

/* Of a sample or a wait, by its keys. `code` may be any address in its function. Never USE_KERNEL. */
enum time_use time_use_at(struct report *report, uint64_t code, uint64_t path, uint64_t activity);

struct io_call {
    enum io_work work;    /* of the outermost function of I/O on the path; IO_NONE if there is none */
    const char *function; /* its name, as programs call it; NULL if it has none */
    uint64_t site;        /* the program's own innermost call on the way there; 0 if unknown */
    uint64_t site_path;   /* the calls that led to the function which holds that */
    bool is_above_mpi;    /* no function of MPI stands between it and the program */
    bool is_formatting;   /* it makes or reads text, and is not moving bytes at this moment */
    bool is_converting;   /* likewise, and certainly so: of a Fortran statement, only that tells its form */
};

struct io_call io_call_at(struct report *report, uint64_t code, uint64_t path);

/* From `code` outwards, the first instruction with a line of the user's, or else the first in the program's
 * files; 0 if there is none. */
uint64_t program_site_of(const struct run *run, uint64_t code, uint64_t path);
