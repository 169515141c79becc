/* The numbers in the tables of names and loops. */
#pragma once

#include <stdint.h>

/* No loop of a checked run lies deeper. */
#define MAX_LOOP_DEPTH 64

enum language {
    LANGUAGE_UNKNOWN,
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN
};

/* What naming found of a module's file. */
enum naming {
    NAMING_MISSING, /* no file of the build that ran */
    NAMING_REBUILT, /* the file has changed since the run, and was not used */
    NAMING_SYMBOLS, /* no debug data: functions and loops, but no lines */
    NAMING_LINES
};

/* Whether a module was built with debug data, whether or not that could be read. */
enum debug_data {
    DEBUG_NONE,
    DEBUG_ELSEWHERE, /* it names a separate debug file that was not found */
    DEBUG_PRESENT
};

enum spread_kind {
    SPREAD_LOOP,          /* samples.time_ns of ACTIVITY_WORK by codes.loop */
    SPREAD_OUTSIDE_LOOPS, /* the same outside every loop, by codes.function */
    SPREAD_FUNCTION,      /* samples.time_ns by codes.function */
    SPREAD_MPI_SITE,      /* time in one MPI call at one site, for one size of communicator */
    SPREAD_NAMED_REGION   /* time in a named region and those within it */
};

/* The rank of a row that has been summed over ranks. */
#define ALL_RANKS UINT32_MAX

/* The thread of a row that has been summed over threads. */
#define ALL_THREADS UINT32_MAX
