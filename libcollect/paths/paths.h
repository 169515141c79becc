/* Call paths: each thread's bounded calling-context tree, kept in the table `paths`.
 *
 * A path lists call instructions from the thread's start inwards, or from thread->path_base if that is set.
 * It leaves out libspot's frames and those through which the OpenMP runtime calls the program, so a region's
 * body has one path in all threads. Nothing here locks, allocates from libc or changes errno. */
#pragma once

#include "libcollect/arch/registers.h"
#include "libcollect/state/thread.h"

/* The calls that led to the function that `registers` are in. For the signal handler. */
uint64_t paths_of_sample(struct thread *thread, const struct registers *registers);

/* The calls that led into libspot, ending with the program's call of the wrapper. For wrappers; it holds the
 * thread itself, and takes some 10 ns for each frame. Frequent calls from a very deep stack get only its
 * inner end. */
uint64_t paths_here(struct thread *thread);

/* The same, but keeps the OpenMP runtime's frames if it was the runtime that called the wrapper. */
uint64_t paths_of_wrapped_call(struct thread *thread);

/* That of a wrapper which `owner` has yet to return from, at the registers that the wrapper noted. `thread`
 * is the calling one, and is held. */
uint64_t paths_of_open_call(struct thread *thread, const struct thread *owner,
                            const struct registers *registers);

/* Before the program makes memory unreadable. That may be on a stack, as a coroutine's guard page can be. */
void paths_note_hole(uintptr_t low, size_t bytes);

/* Shows up to `most` frames that lie on the thread's own stack, from `registers` outwards. The last word of
 * each can be read. For the signal handler. */
struct stack_frame;
typedef void frame_visitor(void *data, const struct stack_frame *frame, const struct stack_frame *caller);
void paths_visit_frames(struct thread *thread, const struct registers *registers, unsigned most,
                        frame_visitor *visit, void *data);
