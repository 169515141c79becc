#include "wrappers/mpi/family.h"

#include "libcollect/base/dynamic.h"
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/lifecycle/rank.h"
#include "libcollect/state/rows.h"
#include "wrappers/mpi/world.h"

#include <dlfcn.h>
#include <errno.h>

_Atomic enum library_state family_state;
struct mpi_library mpi;

/* A translation layer has handles of its own, although the library of a known family is loaded beneath it. */
static bool in_same_library(const void *first, const void *second)
{
    Dl_info one, other;
    return first && dladdr(first, &one) && dladdr(second, &other) && one.dli_fbase == other.dli_fbase;
}

static bool is_standard(const void *in_library)
{
    int (*get_version)(int *, int *) = interpose_find("PMPI_Abi_get_version");
    int major = 0, minor = 0;
    return in_same_library(get_version, in_library) && get_version(&major, &minor) == 0 && major == 1;
}

/* From version 6 on, its objects are in a library beneath the interface, which has no interface itself. */
static bool is_open_mpi(const void *in_library)
{
    Dl_info file;
    void *library = dladdr(in_library, &file) ? dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    const void *world = library ? dlsym(library, "ompi_mpi_comm_world") : NULL;
    if (library)
        REAL(dlclose)(library);
    dlerror();
    struct dynamic holder = dynamic_of(world);
    return world && (in_same_library(world, in_library) || !dynamic_find(&holder, "PMPI_Initialized"));
}

static bool is_mpich(const void *in_library)
{
    return in_same_library(interpose_find("MPIR_Dup_fn"), in_library);
}

/* The others' libraries for the standard interface may have their marks too, so it is tried first. */
static const struct family families[] = {
    {.has_library = is_standard,
     .handle_mask = UINTPTR_MAX,
     .in_place = 1,
     .proc_null = -3,
     .root = -4,
     .cartesian = 211,
     .graph = 212,
     .world = 0x101,
     .no_op = 0x3d},
    {.has_library = is_open_mpi,
     .handle_mask = UINTPTR_MAX,
     .in_place = 1,
     .proc_null = -2,
     .root = -4,
     .cartesian = 1,
     .graph = 2,
     .world = 0,
     .no_op = 14,
     .are_fortran_handles = true},
    {.has_library = is_mpich,
     .handle_mask = UINT32_MAX,
     .in_place = UINTPTR_MAX,
     .proc_null = -1,
     .root = -3,
     .cartesian = 2,
     .graph = 1,
     .world = 0x44000000,
     .no_op = 0x5800000e},
};

static bool find_queries(void)
{
    bool complete = true;
#define FIND_QUERY(name, ...) complete &= (mpi.name = interpose_find("PMPI_" #name)) != NULL;
    MPI_QUERIES(FIND_QUERY)
    mpi.Group_from_session_pset = interpose_find("PMPI_Group_from_session_pset");
    return complete;
}

/* MPI_COMM_WORLD has a handle only after MPI_Init, which may follow a session. */
static bool find_constants(bool has_world)
{
    if (!mpi.family.are_fortran_handles) {
        mpi.world = mpi.family.world;
        mpi.no_op = mpi.family.no_op;
        return true;
    }
    /* The addresses of Open MPI's objects will not do: the program may hold its own copies of them. */
    mpi_handle (*convert_comm)(int) = interpose_find("PMPI_Comm_f2c");
    mpi_handle (*convert_op)(int) = interpose_find("PMPI_Op_f2c");
    if (!convert_comm || !convert_op)
        return false;
    if (has_world)
        mpi.world = convert_comm(mpi.family.world);
    mpi.no_op = convert_op(mpi.family.no_op);
    return true;
}

static bool adopt_family(const void *in_library, bool has_world)
{
    for (size_t i = 0; i < sizeof families / sizeof *families; i++) {
        if (families[i].has_library(in_library)) {
            mpi.family = families[i];
            return find_queries() && find_constants(has_world);
        }
    }
    return false;
}

static void note_unknown_library(void)
{
    struct thread *thread = thread_self();
    if (thread)
        rows_note(thread, "mpi",
                  "This MPI library has neither Open MPI's, MPICH's nor the standard binary interface, so "
                  "its calls were timed, but bytes and peers are unknown.");
}

static enum library_state examine_library(uintptr_t session_at)
{
    static int (*initialized)(int *);
    if (!initialized)
        initialized = interpose_find("PMPI_Initialized");
    int has_world = 0, rank = 0, size = 0;
    if (initialized && (initialized(&has_world) != 0 || !has_world) && !session_at)
        return LIBRARY_UNSEEN;
    bool is_known = initialized && adopt_family(initialized, has_world);
    if (is_known && session_at)
        world_open_session(family_handle_at(session_at, 0));
    if (!is_known || !world_find_self(&rank, &size)) {
        rank_set(0, 0);
        note_unknown_library();
        return LIBRARY_UNKNOWN;
    }
    rank_set(rank, size);
    return LIBRARY_KNOWN;
}

void family_detect(uintptr_t session_at)
{
    /* No signal handler takes it. */
    static _Atomic bool lock;
    int saved_errno = errno;
    kernel_lock(&lock);
    if (family_state == LIBRARY_UNSEEN)
        family_state = examine_library(session_at);
    else if (family_state == LIBRARY_KNOWN && session_at)
        world_open_session(family_handle_at(session_at, 0));
    else if (family_state == LIBRARY_KNOWN && !mpi.world)
        find_constants(true);
    kernel_unlock(&lock);
    errno = saved_errno;
}
