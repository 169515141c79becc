/* Prepares process_warn(). */
#pragma once

#include <stdbool.h>

/* Notes which file standard error is, and whether this process speaks for the job. */
void warn_start(void);

/* A child says nothing: its parent has the same troubles, and may be reading the child's output. Nor do the
 * ranks after the first, once MPI has told them apart. */
void warn_set_quiet(bool quiet);
