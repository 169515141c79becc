/* spot-merge-mpi: carries the messages of one spot-merge process over MPI. */
#include "merge/relay.h"

#include "common/stream.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PIECE_BYTES (1 << 20)
#define POLL_US 1000

/* MPI would spin while the peer reads its files, and take a core from those who work. */
static void await(MPI_Request request)
{
    int done = 0;
    while (MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !done)
        usleep(POLL_US);
}

static bool carry(int socket, struct relay_request request, void *bytes, int size, bool may_be_late)
{
    MPI_Request pending;
    if (request.action == RELAY_RECEIVE)
        MPI_Irecv(bytes, size, MPI_BYTE, (int)request.peer, 0, MPI_COMM_WORLD, &pending);
    else if (stream_read(socket, bytes, size))
        MPI_Issend(bytes, size, MPI_BYTE, (int)request.peer, 0, MPI_COMM_WORLD, &pending);
    else
        return false;
    if (may_be_late)
        await(pending);
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
    return request.action == RELAY_SEND || stream_write(socket, bytes, size);
}

static bool carry_message(int socket, struct relay_request request)
{
    static char piece[PIECE_BYTES];
    uint64_t left = 0;
    bool ok = carry(socket, request, &left, sizeof left, true);
    for (int size; ok && left; left -= size) {
        size = left < PIECE_BYTES ? (int)left : PIECE_BYTES;
        ok = carry(socket, request, piece, size, false);
    }
    return ok;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("spot-merge-mpi: this program is started by spot-merge\n", stderr);
        return 2;
    }
    int socket = (int)strtol(argv[1], NULL, 10), rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    struct relay_request request;
    bool ok = stream_write(socket, &(struct relay_greeting){rank, size}, sizeof(struct relay_greeting));
    while (ok && (ok = stream_read(socket, &request, sizeof request)) && request.action != RELAY_FINISH)
        ok = carry_message(socket, request);
    if (!ok)
        MPI_Abort(MPI_COMM_WORLD, 1);
    MPI_Finalize();
    return 0;
}
