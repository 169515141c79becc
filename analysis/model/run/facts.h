/* What nearly every view needs to know of the chosen run. */
#pragma once

#include "analysis/model/run/profiled_processor.h"
#include "analysis/model/run/report.h"

struct run_facts {
    const char *id, *label, *command;
    enum mode mode;
    const struct profiled_processor *processor;
    uint64_t start_ns;
    uint64_t size;    /* ranks that the run had */
    uint64_t ranks;   /* ranks in the profile */
    uint64_t threads; /* the most that work in one rank: helpers of MPI and idle threads do not count */
    uint64_t cores;   /* working threads in all ranks */
    uint64_t nodes;
    bool uses_mpi;
    bool has_unseen_mpi;   /* in some rank, whose time in MPI is unknown */
    bool has_hidden_waits; /* threads wait in a runtime that reports nothing, so that can only be estimated */
    bool is_complete;      /* every rank is there, and ended by itself */
    double elapsed_s;      /* wall time of the longest rank */
    double recorded_s;     /* the part of that inside the chosen interval */

    /* These follow --rank and --thread. */
    double samples;
    double sampled_s;       /* CPU time in all samples */
    double work_s;          /* that of ACTIVITY_WORK */
    const char *no_samples; /* why spot took none on purpose, or NULL */
    bool is_too_short;      /* it computed too briefly for any finding */
};

const struct run_facts *report_facts(struct report *report);

const char *mode_name(enum mode mode);

/* Whether a thread counts in efficiencies: the main one, OpenMP workers, and others that do real work. */
bool thread_works(const struct run *run, const struct threads_row *thread);

/* SPOT_LABEL, or the program's name. */
const char *run_label(const struct run *run);
