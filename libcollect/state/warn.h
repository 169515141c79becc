/* The one line that spot prints when something fails. */
#pragma once

#include <stdbool.h>

/* Notes which file standard error is, and whether this process speaks for the job. */
void warn_start(void);

/* A child says nothing: its parent has the same troubles, and may be reading the child's output. Nor do the
 * ranks after the first, once MPI has told them apart. */
void warn_set_quiet(bool quiet);

/* Prints "spot: ..." on standard error, on rank 0 alone where the launcher tells ranks apart. Understands
 * only %s. Safe in a signal handler. */
void warn_user(const char *format, ...) __attribute__((format(printf, 1, 2)));
