/* Finding and mapping the files of a module. No descriptor stays open, and nothing is fetched from a network.
 */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdbool.h>

/* What a profile says of a module, and where else to look for it. */
struct module_identity {
    const char *path;
    const char *build_id; /* in hexadecimal; may be empty */
    uint64_t file_bytes, modified_ns;
    const char *const *folders; /* ends with NULL */
};

/* Both members are NULL if it was not found. */
struct elf_file {
    Elf *elf;
    char *path; /* without links */
};

void elf_file_close(struct elf_file *file);

/* The build that ran. If there is none, `*rebuilt` tells whether another has taken its place. */
struct elf_file elf_file_find(const struct module_identity *module, bool *rebuilt);

/* Its separate debug file, by build-id or by the debuglink of `binary`, which need not have been found. */
struct elf_file elf_file_find_debug(const struct module_identity *module, struct elf_file binary);

/* The file of debug data that dwz has moved out of `dwarf`, which was read from `path`. */
struct elf_file elf_file_find_shared_debug(const struct module_identity *module, Dwarf *dwarf,
                                           const char *path);

Elf_Scn *elf_file_section(Elf *elf, const char *name, GElf_Shdr *header);

/* The main section of debug data, or NULL. */
Elf_Scn *elf_file_debug_info(Elf *elf);

/* What is loaded at `address`, and how many bytes follow in its segment. NULL if the file holds nothing
 * there. */
const uint8_t *elf_file_bytes(Elf *elf, uint64_t address, size_t *available);
