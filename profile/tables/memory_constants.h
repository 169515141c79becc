/* The numbers in the tables of what fills the memory. */
#pragma once

enum holder {
    HOLDER_NONE,         /* allocations for which the table had no room */
    HOLDER_ALLOCATION,   /* the blocks of one call path */
    HOLDER_MAPPING,      /* its private, anonymous mappings */
    HOLDER_FILE_MAPPING, /* its other mappings, whose resident part is in HOLDER_CODE or HOLDER_SHARED */
    HOLDER_GLOBAL,       /* a large variable that starts as zeros; without an address, all the lesser ones */
    HOLDER_DATA_GLOBAL,  /* one with initial values, whose resident part is not known */
    HOLDER_STACKS,
    HOLDER_MPI,    /* what is allocated inside MPI calls */
    HOLDER_OPENMP, /* and inside the OpenMP runtime */
    HOLDER_CODE,   /* the resident pages of all files */
    HOLDER_SHARED, /* shared memory, but for spot's */
    HOLDER_SPOT,   /* at the peak, what spot's own memory has added to it */
    HOLDER_COUNT
};

/* What a holder has at one moment. */
enum amount {
    AMOUNT_ASKED,     /* bytes that were asked for */
    AMOUNT_RESIDENT,  /* bytes in memory */
    AMOUNT_ESTIMATED, /* the part of AMOUNT_ASKED that is scaled up from sampled blocks */
    AMOUNT_SAMPLES,   /* those blocks */
    AMOUNT_COUNT
};

/* When a history has this many readings, every other one goes and their spacing doubles. */
#define HISTORY_READINGS 24
