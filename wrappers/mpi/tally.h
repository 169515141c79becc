/* A thread's MPI call in progress, and adding it to the thread's tables. */
#pragma once

#include "libcollect/state/modules.h"
#include "wrappers/mpi/entry.h"
#include "wrappers/mpi/handles.h"
#include "wrappers/mpi/polls.h"

#define SITE_SLOTS 512

struct known_site {
    uintptr_t return_address;
    const struct entry *entry;
    int comm_size;
    unsigned generation; /* modules_generation */
    struct mpi_calls_row *row;
};

/* In the frame of the outermost wrapper. */
struct outer_call {
    const struct outer_call *self;
    uint64_t began_ns;
};

struct mpi_thread {
    struct thread *thread;

    /* The outermost call. */
    const struct outer_call *outer; /* on the stack; NULL outside MPI */
    const struct entry *called;     /* by the program */
    const struct entry *entry;      /* the C entry that it went through, once it has */
    uintptr_t return_address;
    struct mpi_calls_row *row; /* once its communicator's size is known */
    enum activity activity_before;
    bool is_recorded;

    struct polls polls;

    /* The requests that MPI_Start was given. */
    mpi_handle *starting;
    size_t starting_count, starting_capacity;

    struct known_site sites[SITE_SLOTS]; /* direct-mapped */
    struct handles handles;
};

void tally_learn_site(struct mpi_thread *state, struct known_site *site, int comm_size);

/* The outermost call's row. */
static inline struct mpi_calls_row *tally_find_row(struct mpi_thread *state, int comm_size)
{
    struct known_site *site = &state->sites[(state->return_address / 4 + comm_size * 37U) % SITE_SLOTS];
    if (site->return_address != state->return_address || site->entry != state->entry ||
        site->comm_size != comm_size || site->generation != modules_generation)
        tally_learn_site(state, site, comm_size);
    return site->row;
}

/* Before MPI_Start and MPI_Startall, in which a library may exchange a request for a new one. */
void tally_note_requests(struct mpi_thread *state, const struct mpi_call *call, const uintptr_t *words);

/* After the outermost call has succeeded in the C binding of a known library: adds its bytes. */
void tally_bytes(struct mpi_thread *state, const uintptr_t *words);

/* The outermost call's row, for one that tally_bytes() has not seen. */
struct mpi_calls_row *tally_row_without_bytes(struct mpi_thread *state);
