#include "wrappers/mpi/transfer.h"

/* The count and datatype arguments of one direction. */
struct buffer_side {
    uint8_t count_at, type_at;
    bool counts_vary, types_vary;
};

static struct buffer_side send_side(const struct mpi_call *call)
{
    return (struct buffer_side){call->at.scount, call->at.stype, call->scounts_vary, call->stypes_vary};
}

static struct buffer_side receive_side(const struct mpi_call *call)
{
    return (struct buffer_side){call->at.rcount, call->at.rtype, call->rcounts_vary, call->rtypes_vary};
}

static inline int64_t block_count(const struct invocation *in, struct buffer_side side, int block)
{
    if (!side.count_at)
        return 1;
    uintptr_t word = transfer_argument(in, side.count_at);
    if (side.counts_vary)
        return in->is_large ? ((const int64_t *)word)[block] : ((const int *)word)[block];
    if (in->call->at.partitions)
        return (int64_t)word * (int)transfer_argument(in, in->call->at.partitions);
    return transfer_count(in, side.count_at);
}

/* The datatype of an empty block may be null, so it is not looked at. */
static inline uint64_t block_bytes(const struct invocation *in, struct buffer_side side, int block)
{
    int64_t count = block_count(in, side, block);
    if (count <= 0)
        return 0;
    uintptr_t word = transfer_argument(in, side.type_at);
    return count * handles_type_bytes(in->handles, side.types_vary ? library_handle_at(word, block)
                                                                   : library_handle(word));
}

static uint64_t total_bytes(const struct invocation *in, struct buffer_side side, int blocks)
{
    if (!side.counts_vary)
        return blocks ? blocks * block_bytes(in, side, 0) : 0;
    uint64_t bytes = 0;
    for (int block = 0; block < blocks; block++)
        bytes += block_bytes(in, side, block);
    return bytes;
}

static bool is_in_place(const struct invocation *in)
{
    return transfer_argument(in, in->call->at.sbuf) == mpi.family.in_place;
}

static int peer_of(const struct invocation *in)
{
    return (int)transfer_argument(in, in->call->at.peer);
}

static bool is_root(const struct invocation *in)
{
    return peer_of(in) == (in->scope->is_inter ? mpi.family.root : in->scope->rank);
}

/* On an intercommunicator, the root's group gives nothing. */
static bool contributes(const struct invocation *in)
{
    return !in->call->at.peer || peer_of(in) >= 0;
}

/* At the edge of a grid that does not wrap, the neighbour is MPI_PROC_NULL and gets nothing. */
static uint64_t cartesian_bytes(const struct invocation *in)
{
    int dimensions = 0;
    uint64_t bytes = 0;
    mpi.Cartdim_get(in->scope->handle, &dimensions);
    for (int dimension = 0; dimension < dimensions; dimension++) {
        int neighbors[2] = {mpi.family.proc_null, mpi.family.proc_null};
        mpi.Cart_shift(in->scope->handle, dimension, 1, &neighbors[0], &neighbors[1]);
        for (int end = 0; end < 2; end++)
            if (neighbors[end] != mpi.family.proc_null)
                bytes += block_bytes(in, send_side(in->call), 2 * dimension + end);
    }
    return bytes;
}

static uint64_t neighbor_bytes(const struct invocation *in)
{
    int topology = 0, sources, targets = 0, weighted;
    mpi.Topo_test(in->scope->handle, &topology);
    if (topology == mpi.family.cartesian)
        return cartesian_bytes(in);
    if (topology == mpi.family.graph)
        mpi.Graph_neighbors_count(in->scope->handle, in->scope->rank, &targets);
    else if (topology > 0)
        mpi.Dist_graph_neighbors_count(in->scope->handle, &sources, &targets, &weighted);
    return total_bytes(in, send_side(in->call), targets);
}

/* False if this rank sends nothing. A call in place counts as it would with a buffer of its own. */
static bool collective_bytes(const struct invocation *in, uint64_t *bytes)
{
    struct buffer_side send = send_side(in->call), receive = receive_side(in->call);
    switch (in->call->shape) {
    case SHAPE_BROADCAST:
    case SHAPE_SCATTER:
        if (!is_root(in))
            return false;
        *bytes = total_bytes(in, send, in->call->shape == SHAPE_SCATTER ? in->scope->peers : 1);
        return true;
    case SHAPE_REDUCE:
    case SHAPE_GATHER:
        if (!contributes(in))
            return false;
        *bytes = block_bytes(in, receive.count_at && is_in_place(in) ? receive : send, in->scope->rank);
        return true;
    case SHAPE_REDUCE_SCATTER:
        *bytes = total_bytes(in, send, in->scope->size);
        return true;
    case SHAPE_ALL_TO_ALL:
        *bytes = total_bytes(in, is_in_place(in) ? receive : send, in->scope->peers);
        return true;
    case SHAPE_NEIGHBORS:
        *bytes = neighbor_bytes(in);
        return true;
    default:
        return false;
    }
}

static void measure_one_sided(const struct invocation *in, struct transfer *transfer)
{
    const struct mpi_call *call = in->call;
    transfer->fetches = true;
    transfer->fetched_bytes = block_bytes(in, call->at.rtype ? receive_side(call) : send_side(call), 0);
    transfer->sends =
        call->shape == SHAPE_UPDATE &&
        (!call->at.op || library_handle(transfer_argument(in, call->at.op)) != mpi.family.no_op);
    if (transfer->sends)
        transfer->sent_bytes = block_bytes(in, send_side(call), 0);
}

struct transfer transfer_measure(const struct invocation *in)
{
    struct transfer transfer = {.peer = NO_PEER};
    const struct mpi_call *call = in->call;
    if (call->shape < SHAPE_SEND)
        return transfer;
    if (call->shape == SHAPE_FILE) {
        transfer.uses_file = true;
        transfer.file_bytes = block_bytes(in, send_side(call), 0);
    } else if (call->call_class == CALL_COLLECTIVE) {
        transfer.sends = collective_bytes(in, &transfer.sent_bytes);
    } else if (peer_of(in) >= 0) {
        transfer.peer = peer_of(in);
        if (call->shape == SHAPE_SEND) {
            transfer.sends = true;
            transfer.sent_bytes = block_bytes(in, send_side(call), 0);
        } else {
            measure_one_sided(in, &transfer);
        }
    }
    return transfer;
}
