/* Turns the OpenMP tables into each thread's figures.
 *
 * Only a region's opener knows how long a call took and how long the slowest thread worked. Those sums are
 * shared out among the threads of the rank by how often each took part, which is exact while the team keeps
 * its size. */
#pragma once

#include "analysis/model/parallel/openmp.h"

/* Appends to both arrays of struct openmp_part, for every rank and thread. */
void openmp_read_parts(const struct run *run, GArray *region_parts, GArray *construct_parts);
