/* Whether the process is a rank, and so whether it has earned a file and a keeper. */
#pragma once

#include "libcollect/lifecycle/lineage.h"
#include "libcollect/protocol/segment.h"

/* For a new segment. */
void rank_start(enum lineage lineage);

/* Lets the launcher give the rank until MPI does. */
void rank_expect_mpi(enum mpi_sign sign);

/* Once MPI is initialised; both are 0 if it cannot be asked. Makes even the child of a profiled program leave
 * a file. */
void rank_set(int rank, int size);

/* Whether it uses MPI, or has computed for long enough to earn a file even as a child. */
bool rank_has_done_real_work(void);
