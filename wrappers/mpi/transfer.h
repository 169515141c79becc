/* The bytes that one successful call moves. Reads no argument that the standard ignores on this rank. */
#pragma once

#include "wrappers/mpi/call.h"
#include "wrappers/mpi/handles.h"

/* A call in the C binding. */
struct invocation {
    const struct mpi_call *call;
    const uintptr_t *words;
    bool is_large; /* its counts are MPI_Count */
    struct handles *handles;
    const struct mpi_scope *scope; /* its communicator or window, or NULL */
};

struct transfer {
    uint64_t sent_bytes, fetched_bytes, file_bytes;
    int peer; /* in the call's scope; NO_PEER for collectives and files */
    bool sends, fetches, uses_file;
};

/* `position` is a member of call->at. */
static inline uintptr_t transfer_argument(const struct invocation *invocation, unsigned position)
{
    return invocation->words[position - 1];
}

/* The value of a single count argument. */
static inline int64_t transfer_count(const struct invocation *invocation, unsigned position)
{
    uintptr_t word = transfer_argument(invocation, position);
    return invocation->is_large ? (int64_t)word : (int)word;
}

struct transfer transfer_measure(const struct invocation *invocation);
