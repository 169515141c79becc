/* A thread's general registers, in DWARF's numbering. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <ucontext.h>

#if defined(__x86_64__)
#define REGISTER_COUNT 16
#define REGISTER_SP 7
#define DEFAULT_MXCSR 0x1f80
#elif defined(__aarch64__)
#define REGISTER_COUNT 32
#define REGISTER_SP 31
#else
#error "spot needs to know this processor's signal context"
#endif

struct registers {
    uintptr_t pc;
    uintptr_t general[REGISTER_COUNT];
};

void registers_from_context(struct registers *registers, const ucontext_t *context);

/* One of the first three arguments of a function that is just being entered. */
static inline uintptr_t registers_argument(const struct registers *registers, int position)
{
#ifdef __x86_64__
    static const int rdi_rsi_rdx[] = {5, 4, 1};
    return registers->general[rdi_rsi_rdx[position]];
#else
    return registers->general[position];
#endif
}

/* Whether the signal came as a system call returned, and whether that was with EINTR. */
bool registers_show_call(const ucontext_t *context);
bool registers_show_broken_call(const ucontext_t *context);

/* For spot's handlers: the kernel leaves alignment checks on if the program has asked for them. */
static inline void registers_allow_misalignment(void)
{
#ifdef __x86_64__
    const uint64_t alignment_check = 1U << 18, flags = __builtin_ia32_readeflags_u64();
    if (flags & alignment_check)
        __builtin_ia32_writeeflags_u64(flags & ~alignment_check);
#endif
}

/* Around spot's arithmetic outside signal handlers, which must neither trap nor leave an exception flag set.
 */
uint64_t registers_hold_floating_point(void);
void registers_release_floating_point(uint64_t held);
