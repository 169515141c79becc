/* The numbers in the tables of MPI. */
#pragma once

#include <stdint.h>

/* Bin 0 holds empty messages, bin b those of 4^(b-1) to 4^b - 1 bytes, and the last all from 4 GiB. */
#define MESSAGE_BINS 18

static inline unsigned message_bin(uint64_t bytes)
{
    unsigned bin = bytes ? (unsigned)(65 - __builtin_clzll(bytes)) / 2 : 0;
    return bin < MESSAGE_BINS ? bin : MESSAGE_BINS - 1;
}

/* The smallest size in a bin. */
static inline uint64_t message_bin_bytes(unsigned bin)
{
    return bin ? UINT64_C(1) << 2 * (bin - 1) : 0;
}

enum call_class {
    CALL_OTHER,
    CALL_SETUP, /* MPI_Init, MPI_Finalize and MPI_Abort */
    CALL_POINT_TO_POINT,
    CALL_COMPLETION, /* waits and tests */
    CALL_COLLECTIVE,
    CALL_ONE_SIDED,
    CALL_FILE,
    CALL_MANAGEMENT /* of communicators and windows */
};

/* The two ends of the time that efficiencies are computed over. */
enum span_mark {
    MARK_INITIALIZED, /* MPI_Init has returned */
    MARK_FINALIZING   /* MPI_Finalize has been called */
};
