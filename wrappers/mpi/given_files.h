/* The files that the program has named to MPI. All others that MPI uses are its own, such as those for locks
 * and shared file pointers. */
#pragma once

#include "wrappers/mpi/entry.h"

/* Before a call of the class CALL_FILE in the C binding. */
void given_files_note(const struct mpi_call *call, const uintptr_t *words);
