#include "libcollect/unwind/cursor.h"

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
