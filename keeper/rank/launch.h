/* What the environment and the process tree say about the launch that a rank belongs to. No message is sent.
 */
#pragma once

#include "libcollect/protocol/segment.h"

#include <stdbool.h>

struct launch_facts {
    char *id; /* the same in every process of the launch, on every node; NULL without a known launcher */
    bool is_whole_job;   /* the launcher is unknown, so other launches of the job have that id too */
    int rank;            /* what the launcher told this process or one above it; -1 if nothing */
    int size;            /* how many processes the launcher says it started; 0 if it does not say */
    bool is_task;        /* the launcher started this very process, so the rank is not inherited */
    const char *cluster; /* where `id` is a job's number, which other clusters use too; else NULL */
    char *siblings;      /* the same in processes with one parent */
    char *program;       /* the same in processes of the launch that run one executable */
    char *own;           /* this process alone */
};

/* The run that a process is part of, and its place there. */
struct identity {
    char *run_id;
    char
        *detail; /* what else is the same in all ranks of the run, and may tell it from another with its id */
    int rank, size;
    bool uses_mpi;
    bool is_from_launcher; /* MPI has not given the rank */
    bool lacks_size;       /* nobody has given that, so `size` is the least that it can be */
};

/* Call it early: it looks at the rank's ancestors. */
void launch_identify(struct launch_facts *launch, const struct segment *segment);
void launch_clear(struct launch_facts *launch);

/* Brings `identity`, which starts as zeros, up to date. It may change until MPI has given the rank. */
void launch_place(const struct launch_facts *launch, const struct segment *segment, bool has_finished,
                  struct identity *identity);
void launch_clear_identity(struct identity *identity);

/* The launcher, OpenMP and spot variables that a profile may hold, parted by blanks. */
extern const char launch_kept_variables[];
