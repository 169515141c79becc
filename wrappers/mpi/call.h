/* What spot knows of an MPI call, and the one function that every wrapper leads to. No mpi.h is involved:
 * each argument of each MPI function is an integer or a pointer, and is passed on as an untouched machine
 * word. */
#pragma once

#include "profile/tables/mpi_constants.h"

#include <stdbool.h>
#include <stdint.h>

enum call_shape {
    SHAPE_NONE,
    SHAPE_POLL, /* returns at once, and may be made by the million */
    SHAPE_INIT, /* of the world model or a session */
    SHAPE_FINALIZE,
    SHAPE_ABORT,
    SHAPE_CONTROL,
    SHAPE_FREE, /* of a datatype, communicator or window */
    SHAPE_FREE_REQUEST,
    SHAPE_FREE_SESSION,

    /* From here on they move bytes. */
    SHAPE_START,
    SHAPE_SEND,
    SHAPE_FETCH,
    SHAPE_UPDATE, /* sends and fetches */
    SHAPE_BROADCAST,
    SHAPE_REDUCE,
    SHAPE_REDUCE_SCATTER,
    SHAPE_GATHER,
    SHAPE_SCATTER,
    SHAPE_ALL_TO_ALL,
    SHAPE_NEIGHBORS,
    SHAPE_FILE
};

/* Positions in the C binding, from 1; 0 if the call has no such argument. */
struct call_arguments {
    uint8_t sbuf, scount, stype; /* what it sends */
    uint8_t rcount, rtype;       /* what it receives */
    uint8_t peer;                /* destination, target or root */
    uint8_t comm, win, op, partitions;
    uint8_t request, session;
    uint8_t persistent; /* the persistent request that it creates */
};

struct call {
    const char *name;
    uint8_t call_class; /* enum call_class */
    uint8_t shape;      /* enum call_shape */
    struct call_arguments at;
    bool scounts_vary, stypes_vary, rcounts_vary, rtypes_vary; /* the argument is an array, by peer */
};

enum binding {
    BINDING_C,
    BINDING_C_LARGE,
    BINDING_FORTRAN
};

/* One wrapped symbol. */
struct entry {
    const char *symbol;
    const struct call *call;
    void (*wrapper)(void);
    uint8_t binding; /* enum binding */
    uint8_t words;
    _Atomic unsigned generation; /* modules_generation when `real` was found */
    void *_Atomic real;
};

/* Enters, forwards, leaves. Only the outermost wrapper on a thread's stack counts and times a call, and gives
 * it its site. Arguments are read only in the C binding, which every Fortran binding goes through by way of
 * MPI_* or PMPI_*, so Fortran's handles, sentinels and descriptors are never interpreted. */
uintptr_t intercept_call(struct entry *entry, const uintptr_t *words, const void *return_address);

/* The same for SHAPE_POLL, which need not be timed: see polls.h. */
uintptr_t intercept_poll(struct entry *entry, const uintptr_t *words, const void *return_address);

/* What dlsym should find under the entry's name: its wrapper, or NULL if no loaded library has the real one.
 */
void *intercept_look_up(const struct entry *entry);
