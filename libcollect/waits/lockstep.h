/* Finds threads that keep step with the kernel's tick. Samples come only on ticks, so they meet such a thread
 * at the same few places for ever. What may be misplaced for that reason goes to threads.lockstep_ns.
 *
 * Both tests span the thread's whole run: a rhythm that drifts against the tick is sampled fairly in the end.
 */
#pragma once

#include "libcollect/state/thread.h"

/* The thread has just woken up, and has used `cpu_ns` in its life. For the thread itself, while it is held.
 */
void lockstep_note_waking(struct thread *thread, uint64_t cpu_ns);
