/* What each persistent request sends when it is started. Shared by all threads, since one may start what
 * another created. Grows with the number of such requests that exist at once. */
#pragma once

#include "wrappers/mpi/families/library.h"

struct persistent {
    uint64_t bytes;
    int world_peer; /* or NO_PEER */
    int comm_size;
    bool sends;
};

void requests_remember(mpi_handle request, const struct persistent *persistent);
void requests_forget(mpi_handle request);

/* False for a request that spot did not see being created. */
bool requests_find(mpi_handle request, struct persistent *persistent);
