#include "wrappers/mpi/families/library.h"

#include "libcollect/base/interpose.h"

#include <string.h>

_Atomic enum library_state library_state;
struct mpi_library mpi;

static const struct family *family_of(const void *in_library)
{
    const struct family *found = NULL;
    FOR_EACH_REGISTERED (mpi_families, family)
        if ((!found || (*family)->overrules) && (*family)->has_library(in_library))
            found = *family;
    return found;
}

static bool find_queries(void)
{
    bool complete = true;
#define FIND_QUERY(name, ...) complete &= (mpi.name = interpose_find("PMPI_" #name)) != NULL;
    MPI_QUERIES(FIND_QUERY)
    mpi.Group_from_session_pset = interpose_find("PMPI_Group_from_session_pset");
    return complete;
}

bool library_adopt(const void *in_library, bool has_world)
{
    const struct family *family = family_of(in_library);
    if (!family)
        return false;
    mpi.family = *family;
    mpi.handle_mask = family->handle_bytes == sizeof(uint32_t) ? UINT32_MAX : UINTPTR_MAX;
    return find_queries() && (!family->find_handles || family->find_handles(&mpi.family, has_world));
}

void library_find_world(void)
{
    if (!mpi.family.world && mpi.family.find_handles)
        mpi.family.find_handles(&mpi.family, true);
}

static void append(char note[LIBRARY_NOTE_BYTES], const char *words)
{
    strncat(note, words, LIBRARY_NOTE_BYTES - 1 - strlen(note));
}

void library_explain_unknown(char note[LIBRARY_NOTE_BYTES])
{
    const char *joint = "This MPI library has neither ";
    note[0] = 0;
    FOR_EACH_REGISTERED (mpi_families, family) {
        append(note, joint);
        append(note, (*family)->name);
        joint = __stop_mpi_families - family > 2 ? ", " : " nor ";
    }
    append(note, " binary interface, so its calls were timed, but bytes and peers are unknown.");
}
