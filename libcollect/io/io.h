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

/* Adds a call of `function` on the path that led into libspot. Returns its row, or NULL if it is not
 * recorded. */
struct io_calls_row *io_count(struct thread *thread, const void *function, struct io_object object,
                              enum io_operation operation, uint64_t bytes, uint64_t time_ns);

/* After `function` has mapped part of a file. For any thread, in any state. */
void io_count_mapping(const void *function, int descriptor, uint64_t bytes);

/* Says in the profile that some calls are not seen. `thread` is NULL as the process starts. */
void io_note_gap(struct thread *thread, enum io_gap gap);

/* Set by MPI's wrappers: whether a file that is met inside MPI is one that the program has named to it. */
extern bool (*io_mpi_was_given)(const struct thread *thread, const char *name);
