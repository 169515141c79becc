/* The loaded executable and libraries. Lookups take no lock and are safe in signal handlers. */
#pragma once

#include "profile/tables/schema.h"

#include <link.h>
#include <stdbool.h>

#define MODULE_MAX_SEQUENCES 16

/* See fingerprint/code/sequences.h. */
struct sequences {
    unsigned count;
    struct code_range {
        uintptr_t low, high;
    } ranges[MODULE_MAX_SEQUENCES];
};

/* Never freed; the memory that it points to goes when the library is unloaded. */
struct module {
    uintptr_t low, high;           /* all its segments */
    uintptr_t text_low, text_high; /* its executable ones */
    uintptr_t bias;                /* address in memory minus address in the file */
    const ElfW(Phdr) * headers;
    int header_count;
    uint32_t id;
    enum module_kind kind;
    _Atomic bool loaded;
    _Atomic bool rewritable;                     /* its code may change, so it is not translated */
    uintptr_t unprotected_low, unprotected_high; /* span the code that mprotect() has left so */
    unsigned rewrites;
    _Atomic bool is_leaving; /* unloaded without dlclose(), or about to be */
    _Atomic bool knows_sequences;
    struct sequences sequences;
    bool is_main, has_go_runtime;
    bool has_free_gaps; /* other modules may lie between its segments */
    char build_id[65];  /* in hexadecimal */
    uint64_t file_bytes, modified_ns, file_key;
    char path[];
};

/* The module whose segments span `address`, code or data, or NULL. On a miss it looks for newly loaded ones,
 * which takes microseconds. */
const struct module *modules_find(uintptr_t address);

/* The same without that search. */
const struct module *modules_find_known(uintptr_t address);

/* All that were ever found, from 0 until it gives NULL. */
struct module *modules_at(size_t index);

/* The code id of an instruction, or 0 outside every module. For a return address, pass one less. */
uint64_t modules_code(uintptr_t address);

/* Changes when code is unloaded or made writable: whatever was cached by address is then stale. */
extern _Atomic unsigned modules_generation;

/* Finds the modules that the program starts with. */
void modules_start(void);

/* Marks a library that spot has opened for itself, before modules_publish(). */
void modules_adopt(uintptr_t address);

/* In a forked child. */
void modules_restart(void);

/* Adds the modules found since the last call to the profile. Needs signals blocked. */
struct thread;
void modules_publish(struct thread *thread);

/* Keeps dlclose waiting, so that loaded modules' memory may be read. Needs signals blocked; false if a
 * library is being unloaded, or if another thread holds it. */
bool modules_try_pin(void);
void modules_unpin(void);

/* The same for any number of threads at once, which may look modules up meanwhile. */
bool modules_begin_reading(void);
void modules_end_reading(void);

/* Around dlclose. */
void modules_begin_unload(void);
void modules_end_unload(void);

/* The library with this address has run its destructors. Within dlclose() that is no news. */
void modules_note_departure(uintptr_t address);

/* One with this address is about to run its constructors. */
void modules_note_arrival(uintptr_t address);

/* Whether another thread is unloading one. Lookups then find only what the program started with. */
bool modules_are_in_flux(void);

/* Call it when the loader calls its breakpoint for debuggers. True if libraries are being unloaded without
 * dlclose, as when dlopen fails. */
bool modules_watch_loader(void);
