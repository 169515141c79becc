/* What the kernel puts on a stack to call a signal's handler, for moving that to another stack. */
#pragma once

#include <signal.h>
#include <stdint.h>
#include <ucontext.h>

struct signal_frame {
    uintptr_t start;         /* its lowest address; 0 on a processor whose frames spot cannot move */
    uintptr_t stack_pointer; /* of the interrupted code */
    unsigned red_zone_bytes; /* that this code may use below it */
    unsigned alignment;      /* a frame may move only by multiples of this */
};
struct signal_frame signal_frame_of(const ucontext_t *context);

/* For the context in a copy of a frame, which lies `distance` above it: mends its pointers into the frame. */
void signal_frame_relocate(ucontext_t *context, intptr_t distance);

/* Goes on in `next`, with the same arguments, as if the kernel had called that with the copy. */
typedef void frame_function(int number, siginfo_t *info, void *context, void *handler, uint64_t mask);
__attribute__((visibility("hidden"))) void signal_frame_enter(int number, siginfo_t *info, void *context,
                                                              void *handler, uint64_t mask,
                                                              frame_function *next);
