/* The numbers that appear in tables. They are part of the file format: add to them, renumber none. */
#pragma once

#include "profile/tables/cache_constants.h"
#include "profile/tables/counter_constants.h"
#include "profile/tables/io_constants.h"
#include "profile/tables/memory_constants.h"
#include "profile/tables/mpi_constants.h"
#include "profile/tables/name_constants.h"
#include "profile/tables/named_region_constants.h"
#include "profile/tables/openmp_constants.h"
#include "profile/tables/operation_constants.h"
#include "profile/tables/timeline_constants.h"

enum mode {
    MODE_SAMPLE,
    MODE_TIME,
    MODE_COUNT,
    MODE_FULL
};

/* What a thread is doing. Only ACTIVITY_WORK is translated. */
enum activity {
    ACTIVITY_WORK,
    ACTIVITY_MPI,
    ACTIVITY_MPI_SETUP,   /* in MPI_Init or MPI_Finalize */
    ACTIVITY_OPENMP_WAIT, /* in the runtime: opening a region, at a barrier, lock or taskwait */
    ACTIVITY_OPENMP_IDLE, /* a worker between regions */
    ACTIVITY_COUNT
};

enum thread_role {
    ROLE_OTHER,
    ROLE_MPI_HELPER, /* created inside an MPI call, or by such a thread */
    ROLE_OPENMP,
    ROLE_MAIN
};

enum module_kind {
    MODULE_PROGRAM,
    MODULE_LIBRARY, /* libc, language runtimes, BLAS and the like: its traffic goes to the program's calling
                       line */
    MODULE_MPI,
    MODULE_OPENMP,
    MODULE_SPOT
};

/* How a rank's record ends. */
enum ending {
    ENDING_RUNNING,  /* a checkpoint */
    ENDING_VANISHED, /* the process went without a word, as after SIGKILL */
    ENDING_SIGNAL,
    ENDING_ABORT, /* MPI_Abort */
    ENDING_EXEC,
    ENDING_EXIT
};

enum precision {
    PRECISION_NONE,
    PRECISION_HALF,
    PRECISION_SINGLE,
    PRECISION_DOUBLE,
    PRECISION_EXTENDED
};

/* Bits of instructions.traits. */
enum trait {
    TRAIT_READ = 1 << 0,
    TRAIT_WRITE = 1 << 1,
    TRAIT_PREFETCH = 1 << 2,
    TRAIT_NON_TEMPORAL = 1 << 3, /* a streaming store or load, or prefetchnta */
    TRAIT_ATOMIC = 1 << 4,
    TRAIT_GATHER = 1 << 5, /* or scatter */
    TRAIT_MASKED = 1 << 6,
    TRAIT_STRING = 1 << 7, /* repeated: one access for each 32 bytes */
    TRAIT_STACK = 1 << 8,  /* addressed through the stack pointer */
    TRAIT_FMA = 1 << 9,
    TRAIT_DIVIDE = 1 << 10, /* or square root */
    TRAIT_CALL = 1 << 11,
    TRAIT_LOADS_ADDRESS = 1 << 12 /* loads a whole pointer-sized integer into a general register */
};
