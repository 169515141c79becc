/* Gives memory back to a program that is short of it under `ulimit -v` or `ulimit -d`. Times and MPI figures
 * go on. Both calls preserve errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The program has failed to get this many bytes. True if it should try once more. */
bool pressure_relieve(size_t wanted_bytes);

/* The program has changed one of its limits. */
void pressure_follow_limits(void);
