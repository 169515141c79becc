/* The events of regions, barriers, worksharing constructs and tasks, which both runtimes are translated into.
 * `thread` comes from openmp_self(), and an `address` is that of an instruction. */
#pragma once

#include "wrappers/openmp/openmp_thread.h"

/* In the opener: enters the runtime and returns the record for the team. NULL, with nothing changed, past
 * MAX_NESTING. `address` is that of the body if it is known, else `site`, the call. `stack` is any address
 * that tells calls from different depths apart. */
struct team *openmp_open_region(struct thread *thread, uintptr_t address, uintptr_t site, uintptr_t stack);
void openmp_close_region(struct thread *thread);

/* In each member of the team. Only the opener need know `size`. */
void openmp_begin_body(struct thread *thread, struct team *team, unsigned size);
void openmp_end_body(struct thread *thread);

/* Enters the runtime to wait for a lock or for tasks, until openmp_return(). */
struct place openmp_begin_wait(struct thread *thread, enum construct_kind kind, uintptr_t address);

struct place openmp_begin_barrier(struct thread *thread, uintptr_t address);
void openmp_end_barrier(struct thread *thread, struct place before);

/* A loop or sections construct, as of the last move. It also ends at the next one and at any barrier. */
void openmp_begin_loop(struct thread *thread, enum construct_kind kind, uintptr_t address);
void openmp_end_loop(struct thread *thread);

/* This thread executes a single construct, as of the last move. */
void openmp_win_single(struct thread *thread);

struct place openmp_begin_task(struct thread *thread, uintptr_t address);
void openmp_end_task(struct thread *thread, struct place before);

/* Brings the rows of regions that have not ended up to date. */
void openmp_book_open_regions(struct thread *thread);
