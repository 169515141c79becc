/* The MPI library in this process, with its family's traits as plain data. */
#pragma once

#include "wrappers/mpi/families/family.h"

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
    uintptr_t handle_mask; /* the bits of an argument that belong to a handle */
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

extern _Atomic enum library_state library_state;

/* Valid in LIBRARY_KNOWN. */
extern struct mpi_library mpi;

/* Fills in `mpi` for the library that holds this function. False if it is of no known family. `has_world`
 * says whether MPI_Init has been called. */
bool library_adopt(const void *in_library, bool has_world);

/* After an MPI_Init that followed a session: MPI_COMM_WORLD may have had no handle before. */
void library_find_world(void);

/* The sentence for a user whose library is of no known family. */
#define LIBRARY_NOTE_BYTES 256
void library_explain_unknown(char note[LIBRARY_NOTE_BYTES]);

static inline mpi_handle library_handle(uintptr_t word)
{
    return word & mpi.handle_mask;
}

static inline mpi_handle library_handle_at(uintptr_t array, size_t index)
{
    if (mpi.family.handle_bytes == sizeof(uint32_t))
        return ((const uint32_t *)array)[index];
    return ((const uintptr_t *)array)[index];
}
