/* Open MPI and its derivatives. */
#include "libcollect/base/dynamic.h"
#include "libcollect/base/interpose.h"
#include "wrappers/mpi/families/family.h"

#define FORTRAN_COMM_WORLD 0
#define FORTRAN_NO_OP 14

/* From version 6 on, its objects are in a library beneath the interface, which has no interface itself. */
static bool has_library(const void *in_library)
{
    Dl_info file;
    void *library = dladdr(in_library, &file) ? dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const void *world = library ? dlsym(library, "ompi_mpi_comm_world") : NULL;
    if (library)
        REAL(dlclose)(library);
    dlerror();
    struct dynamic holder = dynamic_of(world);
    return world && (family_has_mark(in_library, world) || !dynamic_find(&holder, "PMPI_Initialized"));
}

/* The addresses of its objects will not do: the program may hold its own copies of them. */
static bool find_handles(struct family *copy, bool has_world)
{
    mpi_handle (*convert_comm)(int) = interpose_find("PMPI_Comm_f2c");
    mpi_handle (*convert_op)(int) = interpose_find("PMPI_Op_f2c");
    if (!convert_comm || !convert_op)
        return false;
    if (has_world)
        copy->world = convert_comm(FORTRAN_COMM_WORLD);
    copy->no_op = convert_op(FORTRAN_NO_OP);
    return true;
}

static const struct family open_mpi = {
    .name = "Open MPI's",
    .has_library = has_library,
    .handle_bytes = sizeof(void *),
    .in_place = 1,
    .proc_null = -2,
    .root = -4,
    .cartesian = 1,
    .graph = 2,
    .find_handles = find_handles,
};
REGISTER(mpi_families, open_mpi);
