/* The processes of a parallel merge. Each talks to MPI through a relay, the private program spot-merge-mpi,
 * so that spot-merge itself needs no MPI library. A process exits if it loses another. */
#pragma once

#include "combine/partners.h"

#include <stdbool.h>

/* NULL if no launcher started several processes, or if they cannot reach each other. Then `*is_spare` tells
 * all but the first to do nothing, and `*obstacle` says why they could not. */
struct partners *team_join(bool *is_spare, const char **obstacle);

/* Takes what team_join() gave, also NULL. */
void team_leave(struct partners *partners);
