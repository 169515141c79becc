/* The memory that a rank shares with its keeper, spot-write.
 *
 * It is a System V segment, so the rank holds no descriptor for it. The rank starts
 * `spot-write --keep SHMID` outside its own session and family, with no descriptors but /dev/null and with
 * its environment less LD_PRELOAD. The rank only appends and counts up, so the keeper may read at any time,
 * also after the rank has died. A wild write by the program may have hit it: the keeper checks every size. */
#pragma once

#include "libcollect/protocol/event_plan.h"
#include "libcollect/protocol/stops.h"

#include <stdint.h>

#define SEGMENT_MAGIC 0x31544f5053474553U

/* Not 1, so that a wild write is unlikely to cost the file. */
#define DISMISSAL 0x21657942U

enum keeper_state {
    KEEPER_STARTING,
    KEEPER_READY,
    KEEPER_GONE
};

/* Why a process is taken for a rank before MPI has said so. */
enum mpi_sign {
    MPI_SIGN_NONE,
    MPI_SIGN_LINKED, /* it started with an MPI library */
    MPI_SIGN_USED    /* it has begun to initialise MPI, or uses one whose calls spot does not see */
};

/* Whether the rank may call mincore(), for which a seccomp filter could kill it. */
enum page_inquiry {
    PAGE_INQUIRY_UNTRIED,
    PAGE_INQUIRY_WORKS,
    PAGE_INQUIRY_FAILS
};

struct segment {
    uint64_t magic;
    uint64_t layout;             /* segment_layout(), against a spot-write from another build */
    _Atomic uint64_t size_bytes; /* the rank may lower it */
    _Atomic uint64_t used_bytes; /* chunks follow the header without gaps up to here; may pass size_bytes */

    /* Set by the rank before the keeper starts. */
    int32_t pid;
    int32_t mode;           /* enum mode */
    uint64_t start_ns;      /* CLOCK_REALTIME */
    uint64_t start_boot_ns; /* CLOCK_MONOTONIC */
    uint64_t checkpoint_ns;
    int32_t is_child;  /* 1 unless it is of LINEAGE_PROGRAM */
    char folder[4096]; /* absolute */
    char program[4096];
    char cpus[1024];
    char arguments[16384]; /* each ends with a NUL; cut off if longer */
    uint32_t argument_bytes;

    /* Kept up to date by the rank. */
    _Atomic int32_t uses_mpi; /* set after rank and size */
    int32_t rank, size;       /* the size is 0 if MPI has not said */
    _Atomic int32_t mpi_sign; /* enum mpi_sign */
    _Atomic int32_t recording;
    _Atomic uint64_t recorded_ns;   /* up to its last tick */
    _Atomic uint64_t unrecorded_ns; /* before it last began to record */
    _Atomic uint64_t suspended_ns;  /* up to its last tick; part of the unrecorded time */
    uint64_t end_boot_ns;           /* CLOCK_MONOTONIC; 0 while it runs */
    uint64_t peak_memory_bytes;     /* by the kernel, so far; 0 if not known yet */
    uint64_t unprofiled_ns;         /* likewise */
    int32_t ending;                 /* enum ending */
    int32_t signal;

    /* The rank raises `requested` and wakes that futex to have its file written now. The keeper copies the
     * number to `served` and wakes that futex when the file is in place or has failed. After ENDING_EXIT it
     * then exits; after any other ending it carries on until the process has gone or `dismissed` is set, and
     * a later request or checkpoint may find ENDING_RUNNING again (an exec that failed). */
    _Atomic uint32_t requested;
    _Atomic uint32_t served;
    _Atomic uint32_t dismissed; /* DISMISSAL: take the file back and exit; set before a wake of `requested` */

    /* Set by the keeper. */
    _Atomic int32_t keeper_pid;
    _Atomic int32_t keeper_state;
    _Atomic int32_t has_failed;   /* whether the last write did; set after `failure` */
    char failure[512];            /* why; the rank prints it */
    _Atomic int32_t page_inquiry; /* enum page_inquiry; the rank sets it if it has no filter */
    struct event_plan events;
    struct stops stops;

    _Alignas(64) char chunks[];
};

/* A chunk with this `table` holds one text: `rows` bytes. */
#define CHUNK_TEXT UINT32_MAX

/* Rows of one table from one thread. The implied keys are left 0 for the keeper to fill in, and one key may
 * appear in several chunks. */
struct chunk {
    _Atomic uint32_t size_bytes; /* with this header; 0 for a moment while it is being claimed */
    uint32_t table;              /* enum table_id */
    uint32_t thread;
    _Atomic uint32_t rows;
    uint64_t cells[];
};

/* A hash of the table declarations. */
uint64_t segment_layout(void);
