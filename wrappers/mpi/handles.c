#include "wrappers/mpi/handles.h"

#include "libcollect/state/rows.h"
#include "wrappers/mpi/world.h"

_Atomic uint32_t handles_epochs[1 << HANDLE_SLOT_BITS];

void handles_forget_all(void)
{
    for (size_t slot = 0; slot < 1 << HANDLE_SLOT_BITS; slot++)
        handles_epochs[slot]++;
}

void handles_learn_type(struct known_type *type, mpi_handle handle)
{
    int64_t bytes = 0;
    *type = (struct known_type){.handle = handle, .epoch = handles_epochs[handles_slot(handle)]};
    if (mpi.Type_size_x(handle, &bytes) == 0 && bytes > 0)
        type->bytes = bytes;
}

static bool get_peer_group(const struct mpi_scope *scope, mpi_handle *group)
{
    if (scope->is_window)
        return mpi.Win_get_group(scope->handle, group) == 0;
    return (scope->is_inter ? mpi.Comm_remote_group : mpi.Comm_group)(scope->handle, group) == 0;
}

static void learn_window(struct mpi_scope *scope)
{
    mpi_handle group = 0;
    if (get_peer_group(scope, &group)) {
        mpi.Group_size(group, &scope->size);
        mpi.Group_free(&group);
    }
}

static void learn_communicator(struct mpi_scope *scope)
{
    int is_inter = 0;
    mpi.Comm_size(scope->handle, &scope->size);
    mpi.Comm_rank(scope->handle, &scope->rank);
    mpi.Comm_test_inter(scope->handle, &is_inter);
    scope->is_inter = is_inter;
    scope->peers = scope->size;
    if (is_inter)
        mpi.Comm_remote_size(scope->handle, &scope->peers);
}

void handles_learn_scope(struct handles *handles, struct mpi_scope *scope, mpi_handle handle, bool is_window)
{
    *scope = (struct mpi_scope){.handle = handle,
                                .epoch = handles_epochs[handles_slot(handle)],
                                .serial = ++handles->serials,
                                .is_window = is_window};
    if (is_window)
        learn_window(scope);
    else
        learn_communicator(scope);
}

/* One rank at a time, so that memory follows the peers and not the size of the job. */
int handles_world_rank(const struct mpi_scope *scope, int rank)
{
    if (scope->handle == mpi.family.world)
        return rank;
    mpi_handle group = 0;
    if (!get_peer_group(scope, &group))
        return NO_PEER;
    int world_rank = world_rank_of(group, rank);
    mpi.Group_free(&group);
    return world_rank < 0 ? NO_PEER : world_rank;
}

struct mpi_traffic_row *handles_traffic_row(struct thread *thread, int world_rank)
{
    return world_rank == NO_PEER ? NULL : ROW(thread, mpi_traffic, .peer = world_rank + UINT64_C(1));
}
