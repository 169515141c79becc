/* One wrapped symbol, and the way from it to the real function. No mpi.h is involved: each argument of each
 * MPI function is an integer or a pointer, and is passed on as an untouched machine word. */
#pragma once

#include "libcollect/state/modules.h"
#include "wrappers/mpi/call.h"

#include <stdatomic.h>

/* A wrapper takes at least this many words: see generate.awk. */
#define ENTRY_FEWEST_WORDS 6

enum binding {
    BINDING_C,
    BINDING_C_LARGE,
    BINDING_FORTRAN
};

struct entry {
    const char *symbol;
    const struct mpi_call *call;
    void (*wrapper)(void);
    uint8_t binding; /* enum binding */
    uint8_t words;
    _Atomic unsigned generation; /* modules_generation when `real` was found */
    void *_Atomic real;
};

/* What dlsym should find under its name: its wrapper, or NULL if no loaded library has the real function. */
void *entry_look_up(const struct entry *entry);

static inline bool entry_is_resolved(const struct entry *entry)
{
    return entry->generation == modules_generation && entry->real;
}

/* Finds the real function. False if no loaded library has it. */
__attribute__((cold)) bool entry_resolve(struct entry *entry);

/* Stands for a real function that is missing: warns, and returns an error or ends a Fortran program. */
__attribute__((cold)) uintptr_t entry_refuse(const struct entry *entry);

/* Calls the real function of a resolved entry. */
static inline uintptr_t entry_forward(const struct entry *entry, const uintptr_t *w)
{
    /* Not variadic, although MPI_Pcontrol is: its callers' floating-point arguments mean nothing to MPI. */
    typedef uintptr_t word;
    typedef word few(word, word, word, word, word, word);
    typedef word many(word, word, word, word, word, word, word, word, word, word, word, word, word, word);
    void *real = atomic_load_explicit(&entry->real, memory_order_relaxed);
    unsigned count = entry->words;
    if (count == ENTRY_FEWEST_WORDS)
        return ((few *)real)(w[0], w[1], w[2], w[3], w[4], w[5]);
    return ((many *)real)(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], count > 8 ? w[8] : 0,
                          count > 8 ? w[9] : 0, count > 10 ? w[10] : 0, count > 10 ? w[11] : 0,
                          count > 12 ? w[12] : 0, count > 12 ? w[13] : 0);
}

/* The same for a C call that frees something, which spot then forgets. Needed whether or not it is counted.
 */
uintptr_t entry_forward_freeing(const struct entry *entry, const uintptr_t *words);
