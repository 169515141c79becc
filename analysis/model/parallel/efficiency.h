/* Where a parallel run's time goes: POP's multiplicative hybrid efficiencies.
 *
 * The span T runs from the end of MPI_Init to the start of MPI_Finalize, or over the whole recording without
 * MPI. Trace windows and suspensions are left out of all times. Everything here is of the whole run, whatever
 * --rank and --thread say; for another run, pass report_for_run(). */
#pragma once

#include "analysis/model/run/report.h"

/* Within the span. */
struct thread_time {
    const struct threads_row *row;
    bool counts; /* see thread_works() */
    double useful_s, mpi_s;
    double openmp_wait_s; /* in the runtime, or idle between regions */
    double span_s, traced_s;
};

struct rank_time {
    const struct ranks_row *row;
    unsigned threads, openmp_workers; /* that count */
    double span_s, traced_s;
    double outside_mpi_s;
    double useful_s; /* summed over its threads */
    double serial_s; /* the main thread's useful time outside parallel regions */
};

/* Ratios from 0 to 1, and NAN if `basis` is BASIS_UNAVAILABLE. Each is the product of those indented below
 * it:
 *
 *     parallel                mean useful time of a thread / T
 *         mpi                 mean time of a rank outside MPI / T
 *             load_balance    that mean / the largest
 *             communication   the largest / T
 *         openmp
 *             amdahl          what serial code leaves
 *             regions         what waiting inside parallel regions leaves
 *
 * Where waits are hidden, serial code cannot be told from other waiting, and its figures are NAN.
 * Without MPI its factors are 1. Means weigh each rank by its threads. */
struct efficiency {
    const char *program; /* the executable's path; NULL for the whole run */
    uint64_t ranks, threads;
    bool uses_mpi;
    enum basis basis, openmp_basis; /* the second is also that of `parallel` */
    double span_s, mean_outside_mpi_s;
    double parallel, mpi, load_balance, communication, openmp, amdahl, regions;
    /* Shares of all threads' time. They add up to 1 with `parallel`, the share of computing. */
    double mpi_share, openmp_wait_share, serial_share;
    const struct rank_time *busiest; /* by time outside MPI; NULL without ranks */
};

struct efficiency_model {
    struct efficiency whole;
    GArray *programs; /* struct efficiency: one for each executable of a coupled launch, else empty */
    GArray *ranks;    /* struct rank_time, in the order of the table `ranks` */
    GArray *threads;  /* struct thread_time, in the order of the table `threads` */
};

/* Never NULL. The report owns it. */
const struct efficiency_model *report_efficiency(struct report *report);

/* Why a figure of `efficiency` is unknown, or NULL if it is known. */
const char *efficiency_missing(const struct efficiency *efficiency, double figure, bool needs_mpi);

/* A time of the span as a share of the whole recorded run, with its start and end: what saving it gains. */
double efficiency_gain(struct report *report, double saved_s);
