#include "symbols/binary/binary.h"

#include "symbols/binary/sections.h"

#include <string.h>

static bool has_lines(Dwarf *dwarf)
{
    GElf_Shdr header;
    Dwarf_CU *unit;
    Elf_Scn *lines = elf_file_section(dwarf_getelf(dwarf), ".debug_line", &header);
    return (!lines || sections_inflate(lines)) &&
           dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0;
}

static void open_debug_data(struct binary *binary, const struct module_identity *module, struct elf_file file)
{
    if (!elf_file_debug_info(file.elf))
        return;
    binary->debug_data = DEBUG_PRESENT;
    binary->dwarf = dwarf_begin_elf(file.elf, DWARF_C_READ, NULL);
    if (!binary->dwarf || !has_lines(binary->dwarf)) {
        g_clear_pointer(&binary->dwarf, dwarf_end);
        return;
    }
    binary->shared_file = elf_file_find_shared_debug(module, binary->dwarf, file.path);
    if (binary->shared_file.elf &&
        (binary->shared_dwarf = dwarf_begin_elf(binary->shared_file.elf, DWARF_C_READ, NULL)))
        dwarf_setalt(binary->dwarf, binary->shared_dwarf);
    binary->debug_info = debug_info_create(binary->dwarf);
    binary->naming = NAMING_LINES;
}

/* A runtime reads the variables of the standard, so even a stripped one holds their names. */
static bool holds_openmp(Elf *elf)
{
    static const char *const variables[] = {"OMP_WAIT_POLICY", "OMP_THREAD_LIMIT", "OMP_MAX_ACTIVE_LEVELS",
                                            "OMP_STACKSIZE"};
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(elf, ".rodata", &header);
    const Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    bool holds_all = data && data->d_buf;
    for (size_t i = 0; holds_all && i < G_N_ELEMENTS(variables); i++)
        holds_all = memmem(data->d_buf, data->d_size, variables[i], strlen(variables[i])) != NULL;
    return holds_all;
}

struct binary *binary_open(const struct module_identity *module, enum wanted_lines lines)
{
    struct binary *binary = g_new0(struct binary, 1);
    GElf_Shdr header;
    bool rebuilt;
    binary->file = elf_file_find(module, &rebuilt);
    if (lines != LINES_NONE)
        open_debug_data(binary, module, binary->file);
    if (!binary->dwarf)
        binary->debug_file = elf_file_find_debug(module, binary->file);
    if (lines == LINES_ALL)
        open_debug_data(binary, module, binary->debug_file);
    Elf *elf = binary->file.elf, *debug = binary->debug_file.elf;
    if (!binary->dwarf)
        binary->naming = elf || debug ? NAMING_SYMBOLS : rebuilt ? NAMING_REBUILT : NAMING_MISSING;
    if (!debug && !binary->debug_data && elf_file_section(elf, ".gnu_debuglink", &header))
        binary->debug_data = DEBUG_ELSEWHERE;
    binary->holds_openmp = lines == LINES_ALL && holds_openmp(elf);
    binary->symbols = symbol_table_read(elf, debug);
    binary->sources = source_files_create(binary->debug_info, binary->file.path, module->folders);
    binary->returns = g_hash_table_new(NULL, NULL);
    return binary;
}

void binary_close(struct binary *binary)
{
    g_hash_table_destroy(binary->returns);
    source_files_destroy(binary->sources);
    g_clear_pointer(&binary->debug_info, debug_info_destroy);
    symbol_table_destroy(binary->symbols);
    dwarf_end(binary->dwarf);
    dwarf_end(binary->shared_dwarf);
    elf_file_close(&binary->shared_file);
    elf_file_close(&binary->debug_file);
    elf_file_close(&binary->file);
    g_free(binary);
}
