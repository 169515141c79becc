#include "wrappers/kokkos/zeroed_words.h"

#include "libcollect/base/kernel.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/rows.h"

#include <string.h>
#include <sys/param.h>

#define PAGES_AT_ONCE 256

static void find_present(uintptr_t page, size_t bytes, unsigned char is_present[PAGES_AT_ONCE])
{
    bool may_ask = rows_segment() && rows_segment()->page_inquiry == PAGE_INQUIRY_WORKS;
    if (!may_ask || KERNEL(mincore, page, bytes, is_present) < 0)
        memset(is_present, 1, PAGES_AT_ONCE);
}

/* Arrays of gigabytes may lie here, but what was never touched holds nothing. */
static void visit_touched(uintptr_t low, uintptr_t high, word_visitor *visit, void *data)
{
    size_t page_bytes = kernel_page_bytes();
    unsigned char is_present[PAGES_AT_ONCE] = {0};
    size_t index = 0;
    for (uintptr_t page = low & -page_bytes; page < high;
         page += page_bytes, index = (index + 1) % PAGES_AT_ONCE) {
        if (!index)
            find_present(page, MIN(high - page, PAGES_AT_ONCE * page_bytes), is_present);
        if (!(is_present[index] & 1) || !kernel_can_read(page))
            continue;
        for (void **place = (void **)MAX(page, low); place < (void **)MIN(page + page_bytes, high); place++)
            visit(data, place);
    }
}

void zeroed_words_visit(const struct module *module, word_visitor *visit, void *data)
{
    for (int i = 0; i < module->header_count; i++) {
        const ElfW(Phdr) *segment = &module->headers[i];
        uintptr_t start = module->bias + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            visit_touched((start + segment->p_filesz) & -sizeof(void *),
                          (start + segment->p_memsz) & -sizeof(void *), visit, data);
    }
}
