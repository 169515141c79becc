#include "libcollect/base/kernel.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

size_t kernel_page_bytes(void)
{
    static _Atomic size_t page_bytes;
    if (!page_bytes)
        page_bytes = getpagesize();
    return page_bytes;
}

uint64_t kernel_block_signals(void)
{
    uint64_t all = ~0ULL, before = 0;
    KERNEL(rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    return before;
}

void kernel_set_signal_mask(uint64_t mask)
{
    KERNEL(rt_sigprocmask, SIG_SETMASK, &mask, 0, sizeof mask);
}

void kernel_wait(_Atomic uint32_t *word, uint32_t value, uint64_t ns)
{
    struct timespec limit = {.tv_sec = ns / 1000000000, .tv_nsec = ns % 1000000000};
    KERNEL(futex, word, FUTEX_WAIT, value, &limit);
}

void kernel_wake(_Atomic uint32_t *word)
{
    KERNEL(futex, word, FUTEX_WAKE, INT_MAX);
}

bool kernel_try_lock(_Atomic bool *lock)
{
    return !atomic_exchange_explicit(lock, true, memory_order_acquire);
}

void kernel_lock(_Atomic bool *lock)
{
    /* Sleeping, unlike yielding, lets a holder of lower real-time priority finish. */
    while (!kernel_try_lock(lock))
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = 20000});
}

void kernel_unlock(_Atomic bool *lock)
{
    atomic_store_explicit(lock, false, memory_order_release);
}

long kernel_read_file(const char *path, char *buffer, long size)
{
    long file = KERNEL(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    long length = 0, got;
    while (length < size - 1 && (got = KERNEL(read, file, buffer + length, size - 1 - length)) > 0)
        length += got;
    KERNEL(close, file);
    buffer[length] = 0;
    return length;
}
