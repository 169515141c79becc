/* What the files of this folder share. */
#pragma once

#include "libcollect/io/io.h"
#include "libcollect/paths/path_memo.h"

#include <limits.h>

#define IO_ROW_BITS 8

struct io_thread {
    volatile unsigned
        changes;         /* to the two caches, which a signal handler may make in the middle of a lookup */
    uint64_t checked_ns; /* when it last asked about a descriptor that was known */
    struct io_latest_call {
        struct io_object object;
        uint64_t bytes, since_ns;
        unsigned handled_signals;
    } latest[IO_OPERATION_COUNT];
    struct io_known_row {
        const void *function;
        struct io_calls_row *row;
    } rows[1 << IO_ROW_BITS];
    struct path_memo paths;
    char name[PATH_MAX];
};

/* Brackets all that is not a lookup. The first returns NULL, and needs no second, if there is no memory for
 * the thread's state. */
struct io_thread *io_thread_enter(struct thread *thread, uint64_t *postponed);
void io_thread_leave(struct thread *thread, uint64_t postponed);

static inline bool io_is_inside_mpi(const struct thread *thread)
{
    return thread->activity == ACTIVITY_MPI || thread->activity == ACTIVITY_MPI_SETUP ||
           thread->row->role == ROLE_MPI_HELPER;
}

/* Bits of enum io_gap. */
extern _Atomic unsigned io_gaps;

/* Other code closes descriptors as a matter of course, so that nothing can be remembered. */
extern _Atomic bool io_misses_closings;

/* In a forked child. */
void io_forget_all_descriptors(void);
