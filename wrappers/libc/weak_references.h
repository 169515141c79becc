/* A weak reference to a function that spot wraps is null, as it would be without spot, unless a loaded
 * library defines the real one. That is how libraries ask whether MPI or OpenMP is there. */
#pragma once

#include "libcollect/base/dynamic.h"

void weak_references_clear(const struct dynamic *file);
