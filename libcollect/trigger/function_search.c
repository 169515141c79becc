#include "libcollect/trigger/function_search.h"

#include "libcollect/state/modules.h"
#include "libcollect/trigger/function_name.h"

#include "libcollect/base/dynamic.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/program.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct function_search {
    const char *name;
    struct function *found;
    size_t room, count;
    bool is_exact_in_executable;
    function_visitor *visit; /* if set, it gets every function and nothing is sought */
    void *data;
};

struct image {
    const char *data;
    size_t bytes;
};

/* NULL unless the file holds that much at that offset. */
static const void *part_of(struct image image, uint64_t offset, uint64_t bytes)
{
    return offset <= image.bytes && bytes <= image.bytes - offset ? image.data + offset : NULL;
}

static bool is_writable(const struct module *module, uintptr_t address)
{
    const ElfW(Phdr) *segment = dynamic_segment(module->bias, module->headers, module->header_count, address);
    return segment && (segment->p_flags & PF_W);
}

/* Strings and variables, because the address of a function may be that of the program's linkage stub. */
static bool is_libc(const struct module *module)
{
    return module == modules_find((uintptr_t)gnu_get_libc_version()) ||
           module == modules_find(_r_debug.r_brk);
}

/* libspot's own functions must not hide a library's, but its MPI wrappers get every call of theirs. */
static bool is_hidden(const struct module *module, const char *symbol)
{
    return module->kind == MODULE_SPOT && strncasecmp(symbol, "MPI_", strlen("MPI_")) != 0;
}

static void add_function(struct function_search *search, const char *symbol, uintptr_t entry, size_t bytes)
{
    const struct module *module = modules_find(entry);
    if (!module || entry < module->text_low || entry >= module->text_high || is_hidden(module, symbol))
        return;
    for (size_t i = 0; i < search->count; i++)
        if (search->found[i].entry == entry)
            return;
    if (search->count < search->room)
        search->found[search->count++] =
            (struct function){entry, bytes, is_writable(module, entry), is_libc(module)};
}

static bool is_wanted(const struct function_search *search, const char *symbol)
{
    return search->is_exact_in_executable ? strcmp(search->name, symbol) == 0
                                          : function_name_matches(search->name, symbol);
}

static void search_table(struct function_search *search, struct image image, const ElfW(Shdr) * table,
                         const ElfW(Shdr) * texts, uintptr_t bias)
{
    const ElfW(Sym) *symbols = part_of(image, table->sh_offset, table->sh_size);
    const char *names = part_of(image, texts->sh_offset, texts->sh_size);
    if (!symbols || !names || !texts->sh_size || names[texts->sh_size - 1])
        return;
    for (const ElfW(Sym) *symbol = symbols; symbol < symbols + table->sh_size / sizeof *symbols; symbol++) {
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_shndx == SHN_UNDEF ||
            symbol->st_name >= texts->sh_size)
            continue;
        if (search->visit)
            search->visit(search->data, names + symbol->st_name, bias + symbol->st_value, symbol->st_size);
        else if (is_wanted(search, names + symbol->st_name))
            add_function(search, names + symbol->st_name, bias + symbol->st_value, symbol->st_size);
    }
}

/* The file on disk may have been replaced. */
static bool is_loaded_image(struct image image, const ElfW(Ehdr) * header, const struct dl_phdr_info *loaded)
{
    size_t bytes = loaded->dlpi_phnum * sizeof *loaded->dlpi_phdr;
    const void *segments = header ? part_of(image, header->e_phoff, bytes) : NULL;
    return segments && memcmp(segments, loaded->dlpi_phdr, bytes) == 0;
}

static void search_image(struct function_search *search, struct image image,
                         const struct dl_phdr_info *loaded)
{
    const ElfW(Ehdr) *header = part_of(image, 0, sizeof *header);
    if (!is_loaded_image(image, header, loaded))
        return;
    const ElfW(Shdr) *sections = part_of(image, header->e_shoff, header->e_shnum * sizeof *sections);
    for (size_t i = 0; sections && i < header->e_shnum; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            search_table(search, image, &sections[i], &sections[sections[i].sh_link], loaded->dlpi_addr);
}

static int search_module(struct dl_phdr_info *loaded, size_t size, void *argument)
{
    (void)size;
    struct function_search *search = argument;
    int file = open(*loaded->dlpi_name ? loaded->dlpi_name : program_file(), O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    struct stat status;
    long data = fstat(file, &status) ? -1 : KERNEL(mmap, NULL, status.st_size, PROT_READ, MAP_PRIVATE, file);
    close(file);
    if (data < 0)
        return 0;
    search_image(search, (struct image){(void *)data, status.st_size}, loaded);
    KERNEL(munmap, data, status.st_size);
    /* As for the loader, the first file that defines the name hides the others. */
    return search->count > 0 || search->is_exact_in_executable;
}

size_t function_search_by_name(const char *name, struct function *found, size_t room)
{
    struct function_search search = {.name = name, .found = found, .room = room};
    dl_iterate_phdr(search_module, &search);
    return search.count;
}

bool function_search_in_executable(const char *symbol)
{
    struct function_search search = {
        .name = symbol, .found = &(struct function){0}, .room = 1, .is_exact_in_executable = true};
    dl_iterate_phdr(search_module, &search);
    return search.count > 0;
}

void function_search_visit(const struct module *module, function_visitor *visit, void *data)
{
    struct dl_phdr_info loaded = {.dlpi_addr = module->bias,
                                  .dlpi_name = module->is_main ? "" : module->path,
                                  .dlpi_phdr = module->headers,
                                  .dlpi_phnum = module->header_count};
    search_module(&loaded, sizeof loaded, &(struct function_search){.visit = visit, .data = data});
}
