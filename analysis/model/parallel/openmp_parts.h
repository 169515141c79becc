/* Turns the OpenMP tables into each thread's figures.
 *
 * Only a region's opener knows how long a call took and how long the slowest thread worked. Those sums are
 * shared out among the threads of the rank by how often each took part, which is exact while the team keeps
 * its size. */
#pragma once

#include "analysis/model/parallel/openmp.h"

/* Appends to both arrays of struct openmp_part, for every rank and thread. */
void openmp_read_parts(const struct run *run, GArray *region_parts, GArray *construct_parts);

/* A table of sums by a key of a few numbers. */
struct openmp_key_cells {
    uint64_t cells[5];
};
GHashTable *openmp_key_table(void);

/* The zeroed value of `bytes` that the table holds for the key, added if it is new. */
void *openmp_key_slot(GHashTable *table, struct openmp_key_cells key, size_t bytes);
#define SLOT(table, type, ...) \
    ((type *)openmp_key_slot(table, (struct openmp_key_cells){{__VA_ARGS__}}, sizeof(type)))
