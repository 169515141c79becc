/* Why each function of the program's spends time on I/O: on text, on many requests, or on moving the bytes.
 */
#pragma once

#include "analysis/model/calls/time_use.h"

/* A request for less costs about the same whatever it moves. libc's streams ask for twice as much at a time.
 */
#define SMALL_REQUEST_BYTES 2048

/* Time that has one cause, and the call with most of it. */
struct io_cause {
    double time_s;
    struct io_call call;
    double call_s;
};

/* Sums are over the ranks and threads that the report keeps. */
struct io_causes {
    struct io_cause all;
    struct io_cause text;
    struct io_cause library; /* in user mode, and not on text: what calls cost before they reach the kernel */
    struct io_cause system;  /* in the kernel, or waiting for it */
    double samples;

    double read_bytes, written_bytes;
    const char
        *file; /* or family, with most of the bytes; NULL for a pipe or a terminal, or if it moves none */
    double file_bytes;    /* those on that file, pipe or terminal */
    double program_calls; /* made by the line of library.call; 0 if they were not counted */
    double small_transfers, small_bytes, opens, syncs;
    double small_share; /* of the time in system calls, the part in small or needless ones */

    double ranks;          /* that take part */
    double busiest_s;      /* what the thread with most of `all` adds to the run's time */
    uint64_t busiest_rank; /* EVERY_ID if a folded run does not tell */
};

/* struct io_causes, the costliest first. Empty if the profile has no record of I/O. The report owns it. */
const GPtrArray *report_io_causes(struct report *report);
