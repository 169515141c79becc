/* System calls that bypass libc and spot's own wrappers. They leave errno alone and are no cancellation
 * points. */
#pragma once

#include <errno.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>

#ifndef SYS_clone3
#define SYS_clone3 435
#endif

/* Returns the call's result, or minus its error number. Takes up to six arguments of any scalar type. */
#define KERNEL(name, ...) KERNEL_PADDED(SYS_##name, ##__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
#define KERNEL_PADDED(number, a, b, c, d, e, f, ...) \
    kernel_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

static inline long kernel_call(long number, long a, long b, long c, long d, long e, long f)
{
#if defined(__x86_64__)
    register long r10 __asm__("r10") = d;
    register long r8 __asm__("r8") = e;
    register long r9 __asm__("r9") = f;
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(a), "S"(b), "d"(c), "r"(r10), "r"(r8), "r"(r9)
                     : "rcx", "r11", "memory");
    return number;
#else
    register long x8 __asm__("x8") = number;
    register long x0 __asm__("x0") = a;
    register long x1 __asm__("x1") = b;
    register long x2 __asm__("x2") = c;
    register long x3 __asm__("x3") = d;
    register long x4 __asm__("x4") = e;
    register long x5 __asm__("x5") = f;
    __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3), "r"(x4), "r"(x5) : "memory");
    return x0;
#endif
}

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
