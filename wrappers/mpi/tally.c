#include "wrappers/mpi/tally.h"

#include "libcollect/base/memory.h"
#include "libcollect/state/rows.h"
#include "wrappers/callers/tail_call.h"
#include "wrappers/mpi/requests.h"
#include "wrappers/mpi/transfer.h"

#include <string.h>

#define MAX_NAME_BYTES 64

__attribute__((noinline)) void tally_learn_site(struct mpi_thread *state, struct known_site *site,
                                                int comm_size)
{
    const struct entry *entry = state->entry;
    char name[MAX_NAME_BYTES];
    char *end = stpcpy(name, entry->call->name);
    if (entry->binding == BINDING_C_LARGE)
        memcpy(end, "_c", sizeof "_c");
    *site = (struct known_site){state->return_address, entry, comm_size, modules_generation, NULL};
    uintptr_t address = tail_call_site(state->return_address - 1, (uintptr_t)state->called->wrapper);
    site->row = ROW(state->thread, mpi_calls, .call = rows_text(name), .site = modules_code(address),
                    .comm_size = comm_size);
    if (site->row->call)
        site->row->call_class = entry->call->call_class;
}

static inline void add_sent(struct mpi_calls_row *row, struct mpi_traffic_row *traffic, uint64_t bytes)
{
    row->bytes_sent += bytes;
    row->messages[message_bin(bytes)]++;
    if (traffic) {
        traffic->messages++;
        traffic->bytes += bytes;
    }
}

static void add_transfer(struct mpi_thread *state, const struct mpi_scope *scope,
                         const struct transfer *transfer)
{
    struct mpi_calls_row *row = state->row;
    struct mpi_traffic_row *traffic = NULL;
    if (scope && transfer->peer != NO_PEER)
        traffic = handles_peer(&state->handles, state->thread, scope, transfer->peer);
    if (transfer->sends)
        add_sent(row, traffic, transfer->sent_bytes);
    if (transfer->fetches) {
        row->bytes_fetched += transfer->fetched_bytes;
        row->messages[message_bin(transfer->fetched_bytes)]++;
        if (traffic) {
            traffic->fetches++;
            traffic->bytes_fetched += transfer->fetched_bytes;
        }
    }
    if (transfer->uses_file) {
        row->file_bytes += transfer->file_bytes;
        row->messages[message_bin(transfer->file_bytes)]++;
    }
}

static void remember_request(const struct invocation *in, const struct transfer *transfer)
{
    struct persistent persistent = {
        .bytes = transfer->sent_bytes,
        .world_peer = transfer->peer == NO_PEER ? NO_PEER : handles_world_rank(in->scope, transfer->peer),
        .comm_size = in->scope->size,
        .sends = transfer->sends};
    requests_remember(library_handle_at(transfer_argument(in, in->call->at.persistent), 0), &persistent);
}

static bool reserve_starting(struct mpi_thread *state, size_t count)
{
    if (count <= state->starting_capacity)
        return true;
    if (state->starting)
        memory_unmap(state->starting, state->starting_capacity * sizeof *state->starting);
    state->starting = memory_map(2 * count * sizeof *state->starting);
    state->starting_capacity = state->starting ? 2 * count : 0;
    return state->starting != NULL;
}

static int request_count(const struct mpi_call *call, const uintptr_t *words)
{
    return call->at.scount ? (int)words[call->at.scount - 1] : 1;
}

void tally_note_requests(struct mpi_thread *state, const struct mpi_call *call, const uintptr_t *words)
{
    uintptr_t requests = words[call->at.request - 1];
    int count = request_count(call, words);
    state->starting_count = requests && count > 0 && reserve_starting(state, count) ? count : 0;
    for (size_t i = 0; i < state->starting_count; i++)
        state->starting[i] = library_handle_at(requests, i);
}

/* The row takes the communicator size of the first request. */
static void add_starts(struct mpi_thread *state, const struct mpi_call *call, const uintptr_t *words)
{
    size_t found = 0;
    for (size_t i = 0; i < state->starting_count; i++) {
        struct persistent persistent;
        if (!requests_find(state->starting[i], &persistent))
            continue;
        found++;
        mpi_handle current = library_handle_at(words[call->at.request - 1], i);
        if (current != state->starting[i])
            requests_remember(current, &persistent);
        if (!state->is_recorded)
            continue;
        if (!state->row)
            state->row = tally_find_row(state, persistent.comm_size);
        if (persistent.sends)
            add_sent(state->row, handles_traffic_row(state->thread, persistent.world_peer), persistent.bytes);
    }
    if (state->is_recorded && (int)found < request_count(call, words)) {
        if (!state->row)
            state->row = tally_find_row(state, 0);
        state->row->unmeasured++;
    }
}

static inline struct invocation invocation_of(struct mpi_thread *state, const uintptr_t *words)
{
    const struct mpi_call *call = state->entry->call;
    struct invocation in = {call, words, state->entry->binding == BINDING_C_LARGE, &state->handles, NULL};
    unsigned scope_at = call->at.comm | call->at.win;
    if (scope_at)
        in.scope = handles_scope(in.handles, library_handle(transfer_argument(&in, scope_at)), call->at.win);
    return in;
}

__attribute__((noinline)) static void tally_any_call(struct mpi_thread *state, const uintptr_t *words)
{
    const struct mpi_call *call = state->entry->call;
    if (call->shape == SHAPE_START) {
        add_starts(state, call, words);
        return;
    }
    if (!state->is_recorded && !call->at.persistent)
        return;
    struct invocation in = invocation_of(state, words);
    if (state->is_recorded)
        state->row = tally_find_row(state, in.scope ? in.scope->size : 0);
    struct transfer transfer = transfer_measure(&in);
    if (!call->at.persistent)
        add_transfer(state, in.scope, &transfer);
    else if (in.scope)
        remember_request(&in, &transfer);
}

/* Sends, and calls that move nothing, are the ones that programs make by the million. */
void tally_bytes(struct mpi_thread *state, const uintptr_t *words)
{
    const struct mpi_call *call = state->entry->call;
    if (!state->is_recorded || call->at.persistent ||
        (call->shape > SHAPE_POLL && call->shape != SHAPE_SEND)) {
        tally_any_call(state, words);
        return;
    }
    struct invocation in = invocation_of(state, words);
    state->row = tally_find_row(state, in.scope ? in.scope->size : 0);
    int peer = call->shape == SHAPE_SEND && in.scope ? (int)transfer_argument(&in, call->at.peer) : NO_PEER;
    if (peer < 0)
        return;
    int64_t count = transfer_count(&in, call->at.scount);
    mpi_handle type = library_handle(transfer_argument(&in, call->at.stype));
    add_sent(state->row, handles_peer(in.handles, state->thread, in.scope, peer),
             count > 0 ? count * handles_type_bytes(in.handles, type) : 0);
}

struct mpi_calls_row *tally_row_without_bytes(struct mpi_thread *state)
{
    const struct entry *entry = state->entry;
    struct mpi_calls_row *row = tally_find_row(state, 0);
    /* Otherwise the call has failed, and is known to have moved nothing. */
    if (library_state != LIBRARY_KNOWN || entry->binding == BINDING_FORTRAN)
        row->unmeasured += entry->call->shape >= SHAPE_START;
    return row;
}
