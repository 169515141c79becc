/* A library that has put a function of its own into the table of libc's streams before spot starts. */
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#define WRITE_SLOT 15

extern void *_IO_file_jumps[];
static ssize_t (*next)(void *, const void *, ssize_t);

static ssize_t write_stream(void *stream, const void *data, ssize_t bytes)
{
    return next(stream, data, bytes);
}

__attribute__((constructor)) static void take_slot(void)
{
    uintptr_t page = (uintptr_t)&_IO_file_jumps[WRITE_SLOT] & -(uintptr_t)getpagesize();
    mprotect((void *)page, getpagesize(), PROT_READ | PROT_WRITE);
    next = _IO_file_jumps[WRITE_SLOT];
    _IO_file_jumps[WRITE_SLOT] = write_stream;
}
