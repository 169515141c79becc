/* System calls that bypass libc and spot's own wrappers. They leave errno alone and are no cancellation
 * points. */
#pragma once

#include "libcollect/arch/processor.h"
#include "libcollect/arch/system_call_numbers.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Returns the call's result, or minus its error number. Takes up to six arguments of any scalar type. */
#define KERNEL(name, ...) KERNEL_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_PADDED(number, a, b, c, d, e, f, ...) \
    processor_call_kernel(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

/* A result as libc gives it. */
static inline long kernel_to_errno(long result)
{
    if (result >= 0 || result < -4095)
        return result;
    errno = (int)-result;
    return -1;
}

/* The kernel's form of a signal set: the first word of a sigset_t. */
static inline uint64_t kernel_signal_bit(int signal)
{
    return 1ULL << (signal - 1);
}

/* The size of a page. Only the first call, which comes as spot starts, goes to libc. */
size_t kernel_page_bytes(void);

/* Returns the mask that was in force. */
uint64_t kernel_block_signals(void);
void kernel_set_signal_mask(uint64_t mask);

/* Sleeps while *word is `value`, for at most `ns`. Works across processes. */
void kernel_wait(_Atomic uint32_t *word, uint32_t value, uint64_t ns);
void kernel_wake(_Atomic uint32_t *word);

/* A lock for short sections, to be held only with signals blocked. */
void kernel_lock(_Atomic bool *lock);
bool kernel_try_lock(_Atomic bool *lock);
void kernel_unlock(_Atomic bool *lock);

/* Reads the start of a file and ends it with a NUL. Returns its length, or -1. */
long kernel_read_file(const char *path, char *buffer, long size);

/* Whether the word at this aligned address is mapped and readable. */
static inline bool kernel_can_read(uintptr_t address)
{
    /* The kernel copies the mask in before it rejects the operation, so the error tells and nothing changes.
     */
    return address && KERNEL(rt_sigprocmask, -1, address, 0, sizeof(uint64_t)) == -EINVAL;
}
