/* The functions that every wrapper leads to. */
#pragma once

#include "wrappers/mpi/entry.h"

/* Enters, forwards, leaves. Only the outermost wrapper on a thread's stack counts and times a call, and gives
 * it its site. Arguments are read only in the C binding, which every Fortran binding goes through by way of
 * MPI_* or PMPI_*, so Fortran's handles, sentinels and descriptors are never interpreted. */
uintptr_t intercept_call(struct entry *entry, const uintptr_t *words, const void *return_address);

/* The same for SHAPE_POLL, which need not be timed: see polls.h. */
uintptr_t intercept_poll(struct entry *entry, const uintptr_t *words, const void *return_address);
