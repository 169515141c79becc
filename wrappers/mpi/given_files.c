#include "wrappers/mpi/given_files.h"

#include "libcollect/io/io.h"
#include "profile/tables/ids.h"
#include "wrappers/mpi/tally.h"

#include <string.h>

/* ROMIO may put off opening a file until it is first used. */
#define KEPT_NAMES 64

static _Atomic uint64_t names[KEPT_NAMES];
static _Atomic unsigned name_count;

/* A name may start with the kind of its file system, as in "lustre:out.dat". */
static uint64_t id_of(const char *name)
{
    size_t length = strlen(name), start = length;
    while (start && name[start - 1] != '/' && name[start - 1] != ':')
        start--;
    return text_id(name + start, length - start);
}

void given_files_note(const struct mpi_call *call, const uintptr_t *words)
{
    const char *name = strcmp(call->name, "MPI_File_open") == 0     ? (const char *)words[1]
                       : strcmp(call->name, "MPI_File_delete") == 0 ? (const char *)words[0]
                                                                    : NULL;
    if (name)
        names[name_count++ % KEPT_NAMES] = id_of(name);
}

static bool was_given(const struct thread *thread, const char *name)
{
    /* The Fortran binding of an unknown MPI need not go through C, where the names are read. */
    const struct entry *entry = thread->mpi && thread->mpi->outer ? thread->mpi->entry : NULL;
    if (entry && entry->binding == BINDING_FORTRAN && entry->call->call_class == CALL_FILE)
        return true;
    uint64_t id = name_count ? id_of(name) : 0;
    for (unsigned i = 0; id && i < KEPT_NAMES; i++)
        if (names[i] == id)
            return true;
    return false;
}

__attribute__((constructor(101))) static void offer_names(void)
{
    io_mpi_was_given = was_given;
}
