#include "libcollect/arch/registers.h"

#include "libcollect/arch/aarch64/encodings.h"

#include <errno.h>

void registers_from_context(struct registers *registers, const ucontext_t *context)
{
    for (int i = 0; i < REGISTER_SP; i++)
        registers->general[i] = context->uc_mcontext.regs[i];
    registers->general[REGISTER_SP] = context->uc_mcontext.sp;
    registers->pc = context->uc_mcontext.pc;
}

/* The instruction before is read only where it shares a page with this one. */
bool registers_show_call(const ucontext_t *context)
{
    uintptr_t pc = context->uc_mcontext.pc;
    return pc % SMALLEST_PAGE_BYTES && ((const uint32_t *)pc)[-1] == ENCODING_SVC;
}

bool registers_show_broken_call(const ucontext_t *context)
{
    return (long)context->uc_mcontext.regs[0] == -EINTR && registers_show_call(context);
}
