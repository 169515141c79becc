/* The binary interface that MPI 5 lays down. */
#include "libcollect/base/interpose.h"
#include "wrappers/mpi/families/family.h"

static bool has_library(const void *in_library)
{
    int (*get_version)(int *, int *) = interpose_find("PMPI_Abi_get_version");
    int major = 0, minor = 0;
    return family_has_mark(in_library, get_version) && get_version(&major, &minor) == 0 && major == 1;
}

static const struct family standard_abi = {
    .name = "the standard",
    .has_library = has_library,
    .overrules = true, /* the others make libraries for this interface, which may have their marks too */
    .handle_bytes = sizeof(void *),
    .in_place = 1,
    .proc_null = -3,
    .root = -4,
    .cartesian = 211,
    .graph = 212,
    .world = 0x101,
    .no_op = 0x3d,
};
REGISTER(mpi_families, standard_abi);
