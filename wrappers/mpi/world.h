/* The group of all ranks, which the world model and sessions give in different ways. */
#pragma once

#include "wrappers/mpi/families/library.h"

/* Sets library_state and tells the collector the rank, once MPI has been initialised. To be called after each
 * initialisation, with the address of the new session's handle or else 0. Preserves errno. */
void world_join(uintptr_t session_at);

/* The rest is for LIBRARY_KNOWN. */

/* Before MPI_Session_finalize ends the session. */
void world_close_session(mpi_handle session);

/* The rank among all of a member of `group`; negative if it has none. */
int world_rank_of(mpi_handle group, int rank);
