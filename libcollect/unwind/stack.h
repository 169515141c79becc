/* Reads a thread's stack without faulting. Memory outside it, such as a coroutine's or a signal handler's
 * stack, is read only after the kernel has confirmed the page. Preserves errno. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct stack_reader {
    uintptr_t limit;        /* the thread's stack never reaches below this */
    uintptr_t low, high;    /* the part of it that is known to be mapped */
    uintptr_t probed_block; /* the last other memory found readable */
};

/* Once this is set, threads' own stacks are not trusted either. */
extern _Atomic bool stack_may_have_holes;

void stack_reader_init(struct stack_reader *reader, uintptr_t limit, uintptr_t high);

/* Before each walk. */
void stack_reader_begin(struct stack_reader *reader, uintptr_t stack_pointer);

/* Asks the kernel whether the word at `address` can be read. */
bool stack_probe(struct stack_reader *reader, uintptr_t address);

static inline bool stack_holds(const struct stack_reader *reader, uintptr_t address)
{
    return address >= reader->low && address < reader->high && reader->high - address >= sizeof(uintptr_t);
}

/* Leaves `*word` alone if it fails. */
static inline bool stack_read(struct stack_reader *reader, uintptr_t address, uintptr_t *word)
{
    if (!address ||
        ((stack_may_have_holes || !stack_holds(reader, address)) && !stack_probe(reader, address)))
        return false;
    memcpy(word, (const void *)address, sizeof *word);
    return true;
}
