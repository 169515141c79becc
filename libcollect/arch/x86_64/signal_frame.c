#include "libcollect/arch/signal_frame.h"

#define RED_ZONE_BYTES 128
#define VECTOR_STATE_ALIGNMENT 64

/* A frame starts with the handler's return address, just before the context. */
struct signal_frame signal_frame_of(const ucontext_t *context)
{
    return (struct signal_frame){(uintptr_t)context - sizeof(void *), context->uc_mcontext.gregs[REG_RSP],
                                 RED_ZONE_BYTES, VECTOR_STATE_ALIGNMENT};
}

void signal_frame_relocate(ucontext_t *context, intptr_t distance)
{
    fpregset_t *vector_state = &context->uc_mcontext.fpregs;
    if (*vector_state)
        *vector_state = (fpregset_t)((uintptr_t)*vector_state + distance);
}
