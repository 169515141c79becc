/* Not supported: the program's handlers stay on spot's stack. */
#include "libcollect/arch/signal_frame.h"

struct signal_frame signal_frame_of(const ucontext_t *context)
{
    (void)context;
    return (struct signal_frame){0};
}

void signal_frame_relocate(ucontext_t *context, intptr_t distance)
{
    (void)context, (void)distance;
}

void signal_frame_enter(int number, siginfo_t *info, void *context, void *handler, uint64_t mask,
                        frame_function *next)
{
    next(number, info, context, handler, mask);
}
