#include "libcollect/base/dynamic.h"

#include "libcollect/base/kernel.h"

#include <string.h>
#include <sys/mman.h>

static const ElfW(Phdr) * find_header(const struct dynamic *dynamic, unsigned type)
{
    for (int i = 0; i < dynamic->header_count; i++)
        if (dynamic->headers[i].p_type == type)
            return &dynamic->headers[i];
    return NULL;
}

struct dynamic dynamic_read(uintptr_t bias, const ElfW(Phdr) * headers, int header_count)
{
    struct dynamic dynamic = {.bias = bias, .headers = headers, .header_count = header_count};
    const ElfW(Phdr) *section = find_header(&dynamic, PT_DYNAMIC);
    if (!section)
        return dynamic;
    size_t relative_count = 0;
    for (const ElfW(Dyn) *entry = (const ElfW(Dyn) *)(bias + section->p_vaddr); entry->d_tag; entry++) {
        /* The loader has added the bias already, unless the section is read-only. */
        uintptr_t value = entry->d_un.d_val;
        const void *address = (const void *)(value < bias ? value + bias : value);
        if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            dynamic.relocations[entry->d_tag == DT_JMPREL] = address;
        else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            dynamic.relocation_counts[entry->d_tag == DT_PLTRELSZ] = value / sizeof(ElfW(Rela));
        else if (entry->d_tag == DT_RELACOUNT)
            relative_count = value;
        else if (entry->d_tag == DT_SYMTAB)
            dynamic.symbols = address;
        else if (entry->d_tag == DT_VERSYM)
            dynamic.versions = address;
        else if (entry->d_tag == DT_STRTAB)
            dynamic.names = address;
        else if (entry->d_tag == DT_GNU_HASH)
            dynamic.gnu_hash = address;
        else if (entry->d_tag == DT_HASH)
            dynamic.plain_hash = address;
        else if (entry->d_tag == DT_NEEDED)
            dynamic.needs_libraries = true;
    }
    /* These come first, name no symbol, and are most of a large library's. */
    if (dynamic.relocations[0] && relative_count <= dynamic.relocation_counts[0]) {
        dynamic.relocations[0] += relative_count;
        dynamic.relocation_counts[0] -= relative_count;
    }
    return dynamic;
}

const ElfW(Phdr) *
    dynamic_segment(uintptr_t bias, const ElfW(Phdr) * headers, int header_count, uintptr_t address)
{
    for (const ElfW(Phdr) *header = headers; header < headers + header_count; header++)
        if (header->p_type == PT_LOAD && address - bias - header->p_vaddr < header->p_memsz)
            return header;
    return NULL;
}

struct dynamic_search {
    uintptr_t address;
    struct dynamic found;
};

static int find_file(struct dl_phdr_info *file, size_t size, void *data)
{
    (void)size;
    struct dynamic_search *search = data;
    if (!dynamic_segment(file->dlpi_addr, file->dlpi_phdr, file->dlpi_phnum, search->address))
        return 0;
    search->found = dynamic_read(file->dlpi_addr, file->dlpi_phdr, file->dlpi_phnum);
    return 1;
}

struct dynamic dynamic_of(const void *address)
{
    struct dynamic_search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(find_file, &search);
    return search.found;
}

static bool is_definition(const struct dynamic *dynamic, uint32_t index, const char *name)
{
    const ElfW(Sym) *symbol = &dynamic->symbols[index];
    return symbol->st_shndx != SHN_UNDEF && strcmp(dynamic->names + symbol->st_name, name) == 0;
}

static const ElfW(Sym) * find_by_gnu_hash(const struct dynamic *dynamic, const char *name)
{
    const struct {
        uint32_t bucket_count, first_symbol, filter_words, filter_shift;
        uintptr_t filter[];
    } *table = (const void *)dynamic->gnu_hash;
    const uint32_t *buckets = (const uint32_t *)(table->filter + table->filter_words);
    const uint32_t *hashes = buckets + table->bucket_count;
    uint32_t hash = 5381;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    /* The lowest bit of a symbol's hash marks the end of its bucket. */
    for (uint32_t index = table->bucket_count ? buckets[hash % table->bucket_count] : 0; index; index++) {
        if (is_definition(dynamic, index, name))
            return &dynamic->symbols[index];
        if (hashes[index - table->first_symbol] & 1)
            break;
    }
    return NULL;
}

const ElfW(Sym) * dynamic_find(const struct dynamic *dynamic, const char *name)
{
    if (!dynamic->symbols || !dynamic->names)
        return NULL;
    if (dynamic->gnu_hash)
        return find_by_gnu_hash(dynamic, name);
    uint32_t symbol_count = dynamic->plain_hash ? dynamic->plain_hash[1] : 0;
    for (uint32_t index = 0; index < symbol_count; index++)
        if (is_definition(dynamic, index, name))
            return &dynamic->symbols[index];
    return NULL;
}

bool dynamic_next_reference(const struct dynamic *dynamic, size_t *position, struct reference *reference)
{
    const size_t *counts = dynamic->relocation_counts;
    while (dynamic->symbols && dynamic->names && *position < counts[0] + counts[1]) {
        size_t index = (*position)++;
        const ElfW(Rela) *relocation =
            index < counts[0] ? &dynamic->relocations[0][index] : &dynamic->relocations[1][index - counts[0]];
        const ElfW(Sym) *symbol = &dynamic->symbols[ELF64_R_SYM(relocation->r_info)];
        if (symbol != dynamic->symbols) {
            *reference = (struct reference){(void **)(dynamic->bias + relocation->r_offset), symbol,
                                            dynamic->names + symbol->st_name, index >= counts[0]};
            return true;
        }
    }
    return false;
}

void dynamic_rebind(const struct dynamic *dynamic, void **slot, void *target)
{
    uintptr_t page_bytes = kernel_page_bytes(), page = (uintptr_t)slot & -page_bytes;
    const ElfW(Phdr) *relro = find_header(dynamic, PT_GNU_RELRO);
    uintptr_t low = relro ? dynamic->bias + relro->p_vaddr : 0;
    bool is_protected = relro && page >= (low & -page_bytes) && page < ((low + relro->p_memsz) & -page_bytes);
    const ElfW(Phdr) *segment =
        dynamic_segment(dynamic->bias, dynamic->headers, dynamic->header_count, (uintptr_t)slot);
    if (!segment || !(segment->p_flags & PF_W) ||
        (is_protected && KERNEL(mprotect, page, page_bytes, PROT_READ | PROT_WRITE) < 0))
        return;
    *slot = target;
    if (is_protected)
        KERNEL(mprotect, page, page_bytes, PROT_READ);
}

void dynamic_redefine(const struct dynamic *dynamic, const ElfW(Sym) * symbol, void *target)
{
    ElfW(Addr) *value = (ElfW(Addr) *)&symbol->st_value;
    const ElfW(Phdr) *segment =
        dynamic_segment(dynamic->bias, dynamic->headers, dynamic->header_count, (uintptr_t)value);
    if (!segment)
        return;
    uintptr_t offset = (uintptr_t)target - dynamic->bias;
    if (segment->p_flags & PF_W) {
        dynamic_rebind(dynamic, (void **)value, (void *)offset);
        return;
    }
    /* Older linkers put the table beside the code, which another thread may be running. */
    int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0);
    uintptr_t page_bytes = kernel_page_bytes(), page = (uintptr_t)value & -page_bytes;
    if (KERNEL(mprotect, page, page_bytes, protection | PROT_WRITE) < 0)
        return;
    *value = offset;
    KERNEL(mprotect, page, page_bytes, protection);
}
