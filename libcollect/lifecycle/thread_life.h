/* Starts and ends the profile of a thread. */
#pragma once

#include "libcollect/state/thread.h"

/* State for a thread that is about to start; NULL if there is no room. Unclaim it if the thread does not. */
struct thread *thread_life_claim(enum thread_role role, uintptr_t start_function);

/* Starts profiling the calling thread, whose stack has this size (0 for the main thread), until it ends.
 * Leaves it held. */
void thread_life_attach(struct thread *thread, size_t stack_bytes);

/* Brings the thread's rows up to date, at its own end or the process's. */
void thread_life_flush(struct thread *thread);

/* In a forked child, forgets the parent's threads. */
void thread_life_forget_all(void);
