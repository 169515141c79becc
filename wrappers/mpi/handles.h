/* What a thread has learned about datatypes, communicators and windows, so that MPI is asked once for each.
 * Pass only handles that a call has just accepted: asking about a bad one would raise an error of spot's
 * making. */
#pragma once

#include "libcollect/state/thread.h"
#include "wrappers/mpi/families/library.h"

#define HANDLE_SLOT_BITS 8
#define PEER_SLOTS 1024
#define NO_PEER (-1)

struct known_type {
    mpi_handle handle;
    uint32_t epoch;
    uint64_t bytes;
};

/* A communicator or a window. */
struct mpi_scope {
    mpi_handle handle;
    uint32_t epoch;
    uint32_t serial; /* differs for each that this thread has learned about */
    int size;
    int rank, peers; /* of a communicator; `peers` is the size of the remote group, if it has one */
    bool is_window, is_inter;
};

struct known_peer {
    uint32_t scope_serial;
    int rank;
    struct mpi_traffic_row *row;
};

/* Direct-mapped caches. Starts as zeros. */
struct handles {
    uint32_t serials;
    struct known_type types[1 << HANDLE_SLOT_BITS];
    struct mpi_scope scopes[1 << HANDLE_SLOT_BITS];
    struct known_peer peers[PEER_SLOTS];
};

/* MPI reuses the handles of freed objects, so a slot holds only while its epoch stands. Shared by all
 * threads. */
extern _Atomic uint32_t handles_epochs[1 << HANDLE_SLOT_BITS];

static inline unsigned handles_slot(mpi_handle handle)
{
    return (uint32_t)handle * 0x9e3779b1U >> (32 - HANDLE_SLOT_BITS);
}

static inline void handles_forget(mpi_handle handle)
{
    handles_epochs[handles_slot(handle)]++;
}

void handles_forget_all(void);

void handles_learn_type(struct known_type *type, mpi_handle handle);
void handles_learn_scope(struct handles *handles, struct mpi_scope *scope, mpi_handle handle, bool is_window);

/* The rank in MPI_COMM_WORLD of a scope's peer, or NO_PEER for a process outside it. */
int handles_world_rank(const struct mpi_scope *scope, int rank);

/* The calling thread's row for a rank in MPI_COMM_WORLD; NULL for NO_PEER. */
struct mpi_traffic_row *handles_traffic_row(struct thread *thread, int world_rank);

static inline uint64_t handles_type_bytes(struct handles *handles, mpi_handle handle)
{
    unsigned slot = handles_slot(handle);
    struct known_type *type = &handles->types[slot];
    if (type->handle != handle || type->epoch != handles_epochs[slot])
        handles_learn_type(type, handle);
    return type->bytes;
}

/* Valid until the next call. */
static inline const struct mpi_scope *handles_scope(struct handles *handles, mpi_handle handle,
                                                    bool is_window)
{
    unsigned slot = handles_slot(handle);
    struct mpi_scope *scope = &handles->scopes[slot];
    if (scope->handle != handle || scope->epoch != handles_epochs[slot])
        handles_learn_scope(handles, scope, handle, is_window);
    return scope;
}

/* The traffic row for a scope's peer; NULL for a process outside MPI_COMM_WORLD. */
static inline struct mpi_traffic_row *handles_peer(struct handles *handles, struct thread *thread,
                                                   const struct mpi_scope *scope, int rank)
{
    struct known_peer *peer = &handles->peers[(scope->serial * 97 + (unsigned)rank) % PEER_SLOTS];
    if (peer->scope_serial != scope->serial || peer->rank != rank)
        *peer = (struct known_peer){scope->serial, rank,
                                    handles_traffic_row(thread, handles_world_rank(scope, rank))};
    return peer->row;
}
