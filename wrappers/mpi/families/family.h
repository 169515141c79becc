/* One binary interface of MPI. All that spot knows of it is in one file of this folder, so spot is built
 * without any mpi.h. Such a file ends with REGISTER(mpi_families, its_family), and has a line in local.mk. */
#pragma once

#include "common/registry.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Wide enough for that of any family. One that MPI fills in must start as 0. */
typedef uintptr_t mpi_handle;

struct family {
    const char *name; /* as it stands before "binary interface" */

    /* Whether the library that holds this function is of the family. */
    bool (*has_library)(const void *in_library);
    bool overrules; /* another family that claims the library too */

    uint8_t handle_bytes; /* of an int or of a pointer */
    uintptr_t in_place;
    int proc_null, root;
    int cartesian, graph;    /* answers of MPI_Topo_test */
    mpi_handle world, no_op; /* MPI_COMM_WORLD and MPI_NO_OP */

    /* NULL if those two are constants. Else it fills them in, in a copy: `world` only if `has_world`, which
     * is after MPI_Init. False if the library does not tell. */
    bool (*find_handles)(struct family *copy, bool has_world);
};
DECLARE_REGISTRY(mpi_families, struct family);

/* Whether `mark`, which may be NULL, is in that very library. A translation layer has handles of its own,
 * although the library of a known family is loaded beneath it. */
static inline bool family_has_mark(const void *in_library, const void *mark)
{
    Dl_info library, holder;
    return mark && dladdr(mark, &holder) && dladdr(in_library, &library) &&
           holder.dli_fbase == library.dli_fbase;
}
