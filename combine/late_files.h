/* A process that is killed, or that leaves by a raw system call as Go programs do, cannot wait for its file.
 * Its keeper writes that a moment after the shell has gone on to the next command. */
#pragma once

#include "profile/profile.h"

/* Waits, for a bounded time, for this user's keepers on this node whose ranks have gone. */
void late_files_await_local(void);

/* Whether a keeper on another node may be about to replace this copy. Nothing here can tell whether its rank
 * still runs, and file locks may not work between nodes. */
bool late_files_may_replace(const struct ranks_row *rank);
