/* Counts system calls on files and other descriptors, in the table io_calls.
 *
 * All of this is for wrappers, preserves errno, and is safe in the program's signal handlers. A `thread` is
 * the calling one, and is not held. */
#pragma once

#include "libcollect/state/thread.h"

/* What a call works on. One of the kind IO_UNKNOWN is not counted. */
struct io_object {
    uint64_t file;
    enum io_kind kind;
};

/* Before a call on a descriptor. The kernel is asked what it stands for at its first use, and now and then
 * after that. `now_ns` is clock_ns(). */
struct io_object io_object_of(struct thread *thread, int descriptor, uint64_t now_ns);

/* The same if that is known already. */
struct io_object io_object_if_known(int descriptor);

/* After a call that has opened `name`, which may be NULL, or has failed with a negative descriptor. */
struct io_object io_object_opened(struct thread *thread, int descriptor, const char *name);

/* After a call on a name, as for openat(). The name is read only if the call has succeeded. */
struct io_object io_object_named(struct thread *thread, int folder, const char *name, bool has_succeeded);

/* Before and after a call that closes or replaces descriptors. These two are for any thread, in any state. */
void io_forget_descriptors(unsigned first, unsigned last);

/* After a file or a folder was renamed. */
void io_doubt_names(void);

/* When a call was made. */
struct io_span {
    uint64_t since_ns, time_ns;
    unsigned handled_signals; /* the thread's, as the call began */
};

static inline struct io_span io_span_from_now(const struct thread *thread)
{
    return (struct io_span){.handled_signals = thread->handled_signals, .since_ns = clock_ns()};
}

/* Adds a call of `function` on the path that led into libspot. Returns its row, or NULL if it is not
 * recorded. */
struct io_calls_row *io_count(struct thread *thread, const void *function, struct io_object object,
                              enum io_operation operation, uint64_t bytes, const struct io_span *span);

/* The same for a call on a descriptor whose time is not seen. For any thread, in any state. */
struct io_calls_row *io_count_untimed(const void *function, int descriptor, enum io_operation operation,
                                      uint64_t bytes);

/* Says in the profile that some calls are not seen. For any thread, also before spot starts. */
void io_note_gap(enum io_gap gap);

/* Before a read or a write in a thread that spot does not follow. */
void io_note_stray_call(int descriptor);

/* Set by MPI's wrappers: whether a file that is met inside MPI is one that the program has named to it. */
extern bool (*io_mpi_was_given)(const struct thread *thread, const char *name);
