#include "libcollect/arch/registers.h"

#include <errno.h>

void registers_from_context(struct registers *registers, const ucontext_t *context)
{
    static const int places[REGISTER_COUNT] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                               REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                               REG_R12, REG_R13, REG_R14, REG_R15};
    for (int i = 0; i < REGISTER_COUNT; i++)
        registers->general[i] = context->uc_mcontext.gregs[places[i]];
    registers->pc = context->uc_mcontext.gregs[REG_RIP];
}

/* A system call leaves its return address in RCX. */
bool registers_show_call(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RCX] == context->uc_mcontext.gregs[REG_RIP];
}

bool registers_show_broken_call(const ucontext_t *context)
{
    return context->uc_mcontext.gregs[REG_RAX] == -EINTR && registers_show_call(context);
}
