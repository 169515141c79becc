#include "libcollect/unwind/cursor.h"

#include "libcollect/base/kernel.h"

struct cursor cursor_in_module(const struct module *module, uintptr_t address, unsigned flags)
{
    for (int i = 0; i < module->header_count; i++) {
        const ElfW(Phdr) *header = &module->headers[i];
        uintptr_t low = module->bias + header->p_vaddr;
        if (header->p_type == PT_LOAD && (header->p_flags & flags) == flags &&
            address - low < header->p_filesz)
            return (struct cursor){(const uint8_t *)address, (const uint8_t *)(low + header->p_filesz),
                                   false};
    }
    return (struct cursor){.failed = true};
}

struct cursor cursor_over_code(const struct module *module, uintptr_t address, size_t bytes)
{
    struct cursor code = cursor_in_module(module, address, PF_R | PF_X);
    if (code.failed)
        return code;
    if (bytes < (size_t)(code.end - code.at))
        code.end = code.at + bytes;
    for (uintptr_t page = address & -SMALLEST_PAGE_BYTES; module->rewritable && page < (uintptr_t)code.end;
         page += SMALLEST_PAGE_BYTES)
        if (!kernel_can_read(page))
            return (struct cursor){.failed = true};
    return code;
}
