/* The MPI library in this process. All that differs between the binary interfaces of Open MPI, MPICH and the
 * MPI standard is in struct family, so spot is built without any. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An int in MPICH, and a pointer elsewhere. One that MPI fills in must start as 0. */
typedef uintptr_t mpi_handle;

struct family {
    bool (*has_library)(const void *in_library);
    uintptr_t handle_mask;
    uintptr_t in_place;
    int proc_null, root;
    int cartesian, graph;     /* answers of MPI_Topo_test */
    int world, no_op;         /* MPI_COMM_WORLD and MPI_NO_OP */
    bool are_fortran_handles; /* those two must be converted */
};

/* The local queries that spot makes. None communicates. */
#define MPI_QUERIES(X)                                                  \
    X(Initialized, int *)                                               \
    X(Finalized, int *)                                                 \
    X(Comm_rank, mpi_handle, int *)                                     \
    X(Comm_size, mpi_handle, int *)                                     \
    X(Comm_test_inter, mpi_handle, int *)                               \
    X(Comm_remote_size, mpi_handle, int *)                              \
    X(Comm_group, mpi_handle, mpi_handle *)                             \
    X(Comm_remote_group, mpi_handle, mpi_handle *)                      \
    X(Win_get_group, mpi_handle, mpi_handle *)                          \
    X(Group_rank, mpi_handle, int *)                                    \
    X(Group_size, mpi_handle, int *)                                    \
    X(Group_translate_ranks, mpi_handle, int, int *, mpi_handle, int *) \
    X(Group_free, mpi_handle *)                                         \
    X(Type_size_x, mpi_handle, int64_t *)                               \
    X(Topo_test, mpi_handle, int *)                                     \
    X(Cartdim_get, mpi_handle, int *)                                   \
    X(Cart_shift, mpi_handle, int, int, int *, int *)                   \
    X(Graph_neighbors_count, mpi_handle, int, int *)                    \
    X(Dist_graph_neighbors_count, mpi_handle, int *, int *, int *)

struct mpi_library {
    struct family family;
    mpi_handle world, no_op;
#define DECLARE_QUERY(name, ...) int (*name)(__VA_ARGS__);
    MPI_QUERIES(DECLARE_QUERY)
#undef DECLARE_QUERY
    int (*Group_from_session_pset)(mpi_handle, const char *, mpi_handle *); /* NULL before MPI 4 */
};

enum library_state {
    LIBRARY_UNSEEN,
    LIBRARY_UNKNOWN, /* of no known family: its calls are only timed */
    LIBRARY_KNOWN
};

extern _Atomic enum library_state family_state;

/* Valid in LIBRARY_KNOWN. */
extern struct mpi_library mpi;

/* Finds the family and tells the collector the rank, once MPI has been initialised. To be called after each
 * initialisation, with the address of the new session's handle or else 0. */
void family_detect(uintptr_t session_at);

static inline mpi_handle family_handle(uintptr_t word)
{
    return word & mpi.family.handle_mask;
}

static inline mpi_handle family_handle_at(uintptr_t array, size_t index)
{
    if (mpi.family.handle_mask == UINT32_MAX)
        return ((const uint32_t *)array)[index];
    return ((const uintptr_t *)array)[index];
}
