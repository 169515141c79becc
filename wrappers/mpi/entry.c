#include "wrappers/mpi/entry.h"

#include "libcollect/base/interpose.h"
#include "libcollect/state/warn.h"
#include "wrappers/mpi/handles.h"
#include "wrappers/mpi/requests.h"
#include "wrappers/mpi/world.h"

#include <unistd.h>

/* An error class in every MPI, and the loader's status for an undefined symbol. */
#define MISSING_CALL_ERROR 16
#define MISSING_SYMBOL_STATUS 127

bool entry_resolve(struct entry *entry)
{
    unsigned generation = modules_generation;
    void *real = interpose_find(entry->symbol);
    if (!real)
        return false;
    entry->real = real;
    entry->generation = generation;
    return true;
}

void *entry_look_up(const struct entry *entry)
{
    return interpose_exists(entry->symbol) ? (void *)entry->wrapper : NULL;
}

/* In C the caller may have taken a weak reference for the real thing: see weak_references.h. */
uintptr_t entry_refuse(const struct entry *entry)
{
    warn_user("the program called %s, which no loaded library defines", entry->symbol);
    if (entry->binding == BINDING_FORTRAN)
        _exit(MISSING_SYMBOL_STATUS);
    return MISSING_CALL_ERROR;
}

uintptr_t entry_forward_freeing(const struct entry *entry, const uintptr_t *words)
{
    if (library_state != LIBRARY_KNOWN || !words[0])
        return entry_forward(entry, words);
    mpi_handle handle = library_handle_at(words[0], 0);
    if (entry->call->shape == SHAPE_FREE_REQUEST) {
        requests_forget(handle);
        return entry_forward(entry, words);
    }
    if (entry->call->shape == SHAPE_FREE_SESSION) {
        world_close_session(handle);
        uintptr_t result = entry_forward(entry, words);
        handles_forget_all();
        return result;
    }
    /* Before, as another thread may get the handle at once; after, as a callback may have used the old
     * object. */
    handles_forget(handle);
    uintptr_t result = entry_forward(entry, words);
    handles_forget(handle);
    return result;
}
