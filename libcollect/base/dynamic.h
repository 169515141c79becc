/* The dynamic section of a loaded file: the symbols that it defines, and those that it refers to. All of this
 * is safe while a library is being opened, and all but dynamic_of() in signal handlers. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct dynamic {
    uintptr_t bias;
    const ElfW(Phdr) * headers;
    int header_count;
    const ElfW(Rela) * relocations[2]; /* of data that name a symbol, and of the linkage table */
    size_t relocation_counts[2];
    const ElfW(Sym) * symbols;
    const ElfW(Half) * versions; /* of the symbols; may be NULL */
    const char *names;
    const uint32_t *gnu_hash, *plain_hash;
    bool needs_libraries;
};

/* A word that the loader has filled in with the address of a symbol. */
struct reference {
    void **slot;
    const ElfW(Sym) * symbol;
    const char *name;
    bool is_call; /* through the linkage table, where it may not be filled in yet */
};

struct dynamic dynamic_read(uintptr_t bias, const ElfW(Phdr) * headers, int header_count);

/* That of the file which holds the address; empty if there is none. It alone takes the loader's lock, and
 * only to find the file, since a child that another thread forks meanwhile inherits that lock. */
struct dynamic dynamic_of(const void *address);

/* The loaded segment that holds the address, or NULL. */
const ElfW(Phdr) *
    dynamic_segment(uintptr_t bias, const ElfW(Phdr) * headers, int header_count, uintptr_t address);

/* A definition of the name, in any version, or NULL. */
const ElfW(Sym) * dynamic_find(const struct dynamic *dynamic, const char *name);

/* Gives the reference at `*position`, which starts as 0, and moves on. False after the last. */
bool dynamic_next_reference(const struct dynamic *dynamic, size_t *position, struct reference *reference);

static inline bool dynamic_has_version(const struct dynamic *dynamic, const ElfW(Sym) * symbol)
{
    return dynamic->versions && dynamic->versions[symbol - dynamic->symbols] > VER_NDX_GLOBAL;
}

/* Changes a reference, also one that the loader has made read-only. */
void dynamic_rebind(const struct dynamic *dynamic, void **slot, void *target);

/* Makes the loader find `target` for one of the file's definitions from now on, if the kernel allows that. */
void dynamic_redefine(const struct dynamic *dynamic, const ElfW(Sym) * symbol, void *target);
