/* What spot knows of an MPI call: its row of calls.txt. */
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

struct mpi_call {
    const char *name;
    uint8_t call_class; /* enum call_class */
    uint8_t shape;      /* enum call_shape */
    struct call_arguments at;
    bool scounts_vary, stypes_vary, rcounts_vary, rtypes_vary; /* the argument is an array, by peer */
};
