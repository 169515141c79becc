#include "libcollect/heap/globals.h"

#include "libcollect/base/memory.h"
#include "libcollect/state/modules.h"
#include "profile/tables/ids.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_GLOBALS 16384
#define MAX_SEARCHED_MODULES 512
#define SYMBOLS_PER_READ 512

/* As the table fills, only ever larger variables get in. */
#define SMALL_GLOBAL_BYTES 256
#define LARGE_GLOBAL_BYTES 16384

/* From this size on, one is visited by itself. */
#define LISTED_GLOBAL_BYTES 65536

struct object_list {
    struct object_range *ranges;
    struct object *objects;
    size_t count;
};

static struct object_list globals, modules;

bool globals_find(uintptr_t address, struct object_range *found)
{
    if (!objects_narrow_range(modules.ranges, modules.count, address, found))
        return false;
    objects_narrow_range(globals.ranges, globals.count, address, found);
    return true;
}

static void add_object(struct object_list *list, uintptr_t low, struct object object)
{
    object.most_live_bytes = object.bytes;
    list->objects[list->count] = object;
    list->ranges[list->count] = (struct object_range){low, low + object.bytes, &list->objects[list->count]};
    list->count++;
}

static bool has_room_for(uint64_t bytes)
{
    if (bytes >= LARGE_GLOBAL_BYTES)
        return globals.count < MAX_GLOBALS;
    return bytes > 0 && globals.count < (bytes >= SMALL_GLOBAL_BYTES ? MAX_GLOBALS / 2 : MAX_GLOBALS / 4);
}

static void add_symbol(const struct module *module, const ElfW(Sym) * symbol)
{
    uintptr_t low = module->bias + symbol->st_value;
    if (ELF64_ST_TYPE(symbol->st_info) != STT_OBJECT || symbol->st_shndx == SHN_UNDEF ||
        !has_room_for(symbol->st_size) || symbol->st_value > UINT32_MAX || low < module->low ||
        low >= module->high || symbol->st_size > module->high - low)
        return;
    uint64_t address = code_id(module->id, (uint32_t)symbol->st_value);
    add_object(&globals, low,
               (struct object){.id = id_mix(OBJECT_GLOBAL, address),
                               .kind = OBJECT_GLOBAL,
                               .address = address,
                               .bytes = symbol->st_size});
}

static bool read_at(int file, void *buffer, size_t bytes, uint64_t offset)
{
    return pread(file, buffer, bytes, (off_t)offset) == (ssize_t)bytes;
}

/* The full symbol table, or in a stripped file the dynamic one. Its size is 0 if there is neither. */
static ElfW(Shdr) find_symbol_table(int file)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) section, table = {0};
    if (!read_at(file, &header, sizeof header, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return table;
    for (unsigned i = 0; i < header.e_shnum && table.sh_type != SHT_SYMTAB; i++) {
        if (!read_at(file, &section, sizeof section, header.e_shoff + i * sizeof section))
            break;
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            table = section;
    }
    return table;
}

static void read_symbols(const struct module *module)
{
    int file = open(module->path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    ElfW(Shdr) table = find_symbol_table(file);
    static ElfW(Sym) symbols[SYMBOLS_PER_READ];
    for (size_t done = 0, total = table.sh_size / sizeof *symbols; done < total; done += SYMBOLS_PER_READ) {
        size_t count = total - done < SYMBOLS_PER_READ ? total - done : SYMBOLS_PER_READ;
        if (!read_at(file, symbols, count * sizeof *symbols, table.sh_offset + done * sizeof *symbols))
            break;
        for (size_t i = 0; i < count; i++)
            add_symbol(module, &symbols[i]);
    }
    close(file);
}

static int add_module(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size, (void)data;
    const struct module *module = NULL;
    for (int i = 0; i < info->dlpi_phnum && !module; i++)
        if (info->dlpi_phdr[i].p_type == PT_LOAD)
            module = modules_find(info->dlpi_addr + info->dlpi_phdr[i].p_vaddr);
    if (!module || modules.count == MAX_SEARCHED_MODULES)
        return 0;
    add_object(&modules, module->low,
               (struct object){.id = id_mix(OBJECT_MODULE_DATA, module->id),
                               .kind = OBJECT_MODULE_DATA,
                               .module = module->id,
                               .bytes = module->high - module->low});
    if (module->kind == MODULE_PROGRAM)
        read_symbols(module);
    return 0;
}

static int compare_ranges(const void *left, const void *right)
{
    const struct object_range *a = left, *b = right;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return (a->high < b->high) - (a->high > b->high);
}

/* Of aliases and other overlapping ranges, the first and largest stays. */
static void sort_list(struct object_list *list)
{
    qsort(list->ranges, list->count, sizeof *list->ranges, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (!kept || list->ranges[i].low >= list->ranges[kept - 1].high)
            list->ranges[kept++] = list->ranges[i];
    list->count = kept;
}

static bool make_room(struct object_list *list, size_t count)
{
    list->ranges = memory_map_spare(count * (sizeof *list->ranges + sizeof *list->objects), NULL);
    list->objects = list->ranges ? (struct object *)(list->ranges + count) : NULL;
    return list->ranges;
}

void globals_start(void)
{
    if (!make_room(&globals, MAX_GLOBALS) || !make_room(&modules, MAX_SEARCHED_MODULES))
        return;
    dl_iterate_phdr(add_module, NULL);
    sort_list(&globals);
    sort_list(&modules);
}

/* Of a writable segment, in which the variables that start as zeros lie from `zeros` on. */
static void visit_segment(uintptr_t low, uintptr_t zeros, uintptr_t high, globals_visitor *visit, void *data)
{
    uintptr_t unseen = zeros;
    for (const struct object_range *global = globals.ranges; global < globals.ranges + globals.count;
         global++) {
        if (global->low < low || global->high > high || global->object->bytes < LISTED_GLOBAL_BYTES)
            continue;
        if (global->low > unseen)
            visit(data, HOLDER_GLOBAL, 0, unseen, global->low - unseen);
        visit(data, global->low < zeros ? HOLDER_DATA_GLOBAL : HOLDER_GLOBAL, global->object->address,
              global->low, global->object->bytes);
        unseen = global->high > unseen ? global->high : unseen;
    }
    if (high > unseen)
        visit(data, HOLDER_GLOBAL, 0, unseen, high - unseen);
}

void globals_visit(globals_visitor *visit, void *data)
{
    for (size_t i = 0; i < modules.count; i++) {
        const struct module *module = modules_find_known(modules.ranges[i].low);
        if (!module || module->kind == MODULE_SPOT || module->id != modules.ranges[i].object->module)
            continue;
        for (const ElfW(Phdr) *header = module->headers; header < module->headers + module->header_count;
             header++) {
            uintptr_t low = module->bias + header->p_vaddr;
            if (header->p_type == PT_LOAD && header->p_flags & PF_W)
                visit_segment(low, low + header->p_filesz, low + header->p_memsz, visit, data);
        }
    }
}
