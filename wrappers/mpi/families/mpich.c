/* MPICH, and the libraries that share its interface: Intel MPI, Cray MPICH and MVAPICH. */
#include "libcollect/base/interpose.h"
#include "wrappers/mpi/families/family.h"

static bool has_library(const void *in_library)
{
    return family_has_mark(in_library, interpose_find("MPIR_Dup_fn"));
}

static const struct family mpich = {
    .name = "MPICH's",
    .has_library = has_library,
    .handle_bytes = sizeof(int),
    .in_place = UINTPTR_MAX,
    .proc_null = -1,
    .root = -3,
    .cartesian = 2,
    .graph = 1,
    .world = 0x44000000,
    .no_op = 0x5800000e,
};
REGISTER(mpi_families, mpich);
