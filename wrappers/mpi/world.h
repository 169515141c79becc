/* The group of all ranks, which the world model and sessions give in different ways. For LIBRARY_KNOWN. */
#pragma once

#include "wrappers/mpi/family.h"

/* After MPI_Session_init has made the session, and before MPI_Session_finalize ends it. */
void world_open_session(mpi_handle session);
void world_close_session(mpi_handle session);

/* This process's rank among all, and their number. False if MPI does not say. */
bool world_find_self(int *rank, int *size);

/* The rank among all of a member of `group`; negative if it has none. */
int world_rank_of(mpi_handle group, int rank);
