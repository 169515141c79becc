#include "libcollect/unwind/stack.h"

#include "libcollect/base/kernel.h"

#include <sys/mman.h>

_Atomic bool stack_may_have_holes;

void stack_reader_init(struct stack_reader *reader, uintptr_t limit, uintptr_t high)
{
    *reader = (struct stack_reader){.limit = limit, .low = high, .high = high};
}

/* Without a size limit, other mappings can lie where the main stack might have grown. They leave a hole,
 * which msync reports. */
void stack_reader_begin(struct stack_reader *reader, uintptr_t stack_pointer)
{
    reader->probed_block = 0;
    if (stack_pointer >= reader->low || stack_pointer < reader->limit)
        return;
    uintptr_t page = stack_pointer & -kernel_page_bytes();
    if (KERNEL(msync, page, reader->low - page, MS_ASYNC) == 0)
        reader->low = page > reader->limit ? page : reader->limit;
}

bool stack_probe(struct stack_reader *reader, uintptr_t address)
{
    uintptr_t block = address & -SMALLEST_PAGE_BYTES;
    if (block == 0 || address % sizeof(uintptr_t) != 0)
        return false;
    if (block == reader->probed_block)
        return true;
    if (!kernel_can_read(address))
        return false;
    reader->probed_block = block;
    return true;
}
