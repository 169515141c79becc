/* The events of regions, barriers, worksharing constructs and tasks, which both runtimes are translated into.
 * `thread` comes from openmp_self(), and an `address` is that of an instruction. */
#pragma once

#include "wrappers/openmp/openmp_thread.h"

/* In the opener: enters the runtime and returns the record for the team. NULL, with nothing changed, past
 * MAX_NESTING. `address` is that of the body if it is known, else `site`, the call. `stack` is any address
 * that tells calls from different depths apart. */
struct team *regions_open(struct thread *thread, uintptr_t address, uintptr_t site, uintptr_t stack);
void regions_close(struct thread *thread);

/* In each member of the team. Only the opener need know `size`. */
void regions_begin_body(struct thread *thread, struct team *team, unsigned size);
void regions_end_body(struct thread *thread);

/* Enters the runtime to wait for a lock or for tasks, until openmp_return(). */
struct time_account regions_begin_wait(struct thread *thread, enum construct_kind kind, uintptr_t address);

struct time_account regions_begin_barrier(struct thread *thread, uintptr_t address);
void regions_end_barrier(struct thread *thread, struct time_account before);

/* A loop or sections construct, as of the last move. It also ends at the next one and at any barrier. */
void regions_begin_loop(struct thread *thread, enum construct_kind kind, uintptr_t address);
void regions_end_loop(struct thread *thread);

/* This thread executes a single construct, as of the last move. */
void regions_win_single(struct thread *thread);

struct time_account regions_begin_task(struct thread *thread, uintptr_t address);
void regions_end_task(struct thread *thread, struct time_account before);

/* Brings the rows of regions that have not ended up to date. */
void regions_book_open(struct thread *thread);
