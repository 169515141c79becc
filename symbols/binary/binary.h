/* All that is known of one module's files. */
#pragma once

#include "symbols/binary/debug_info.h"
#include "symbols/binary/elf_file.h"
#include "symbols/binary/source_files.h"
#include "symbols/binary/symbol_table.h"

struct binary {
    enum naming naming;
    enum debug_data debug_data;
    struct elf_file file; /* the build that ran */
    bool holds_openmp;    /* it has a runtime inside; looked for only with LINES_ALL */
    struct symbol_table *symbols;
    struct debug_info *debug_info; /* NULL if there is none */
    struct elf_file debug_file, shared_file;
    Dwarf *dwarf, *shared_dwarf;
    struct source_files *sources;
    GHashTable *returns; /* for flow.h: whether the function at an address returns */
};

enum wanted_lines {
    LINES_NONE,
    LINES_EMBEDDED, /* a separate debug file gives only its symbols */
    LINES_ALL
};

/* Never NULL. The folders of `module` must outlive it. */
struct binary *binary_open(const struct module_identity *module, enum wanted_lines lines);
void binary_close(struct binary *binary);
