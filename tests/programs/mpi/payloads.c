/* On 2 ranks: the calls that move bytes and that ring.c and shapes.c leave out. Each rank writes
 * RANK.expected: each call's name and, by a hand count, its bytes sent, fetched and of files. */
#include <mpi.h>
#include <stdio.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

#define MOVES(sent, fetched, of_files, call, ...) \
    (call(__VA_ARGS__), printf("%s %d %d %d\n", #call, sent, fetched, of_files))
#define SENDS(bytes, ...) MOVES(bytes, 0, 0, __VA_ARGS__)

static int other, out[64], in[64];
static MPI_Request request;

static void finish(void)
{
    MPI_Wait(&request, IGNORE);
}

static void sends(void)
{
    static char buffer[4096];
    void *address;
    int bytes;
    MPI_Buffer_attach(buffer, sizeof buffer);
    SENDS(12, MPI_Bsend, out, 3, MPI_INT, other, 0, WORLD);
    MPI_Recv(in, 64, MPI_INT, other, 0, WORLD, IGNORE);
    MPI_Buffer_detach(&address, &bytes);
    MPI_Irecv(in, 64, MPI_INT, other, 0, WORLD, &request);
    MPI_Barrier(WORLD);
    SENDS(20, MPI_Rsend, out, 5, MPI_INT, other, 0, WORLD);
    finish();
    SENDS(28, MPI_Sendrecv_replace, in, 7, MPI_INT, other, 0, other, 0, WORLD, IGNORE);
}

/* Ints are received as pairs, so that the wrong count or the wrong type would show. */
static void collectives(void)
{
    const int six = 6, three = 3, zero = 0;
    const MPI_Aint start = 0;
    const MPI_Datatype single = MPI_INT, pair = MPI_2INT;
    MPI_Comm graph;
    SENDS(12, MPI_Scan, out, in, 3, MPI_INT, MPI_SUM, WORLD);
    SENDS(20, MPI_Exscan, out, in, 5, MPI_INT, MPI_SUM, WORLD);
    SENDS(24, MPI_Allgather, out, 6, single, in, 3, pair, WORLD);
    MPI_Dist_graph_create_adjacent(WORLD, 1, &other, &three, 1, &other, &three, MPI_INFO_NULL, 0, &graph);
    SENDS(24, MPI_Neighbor_allgatherv, out, 6, single, in, &three, &zero, pair, graph);
    SENDS(24, MPI_Neighbor_alltoallv, out, &six, &zero, single, in, &three, &zero, pair, graph);
    SENDS(24, MPI_Neighbor_alltoallw, out, &six, &start, &single, in, &three, &start, &pair, graph);
    MPI_Comm_free(&graph);
}

static void one_sided(void)
{
    int *cells;
    MPI_Win window;
    MPI_Win_allocate(sizeof in, sizeof *in, MPI_INFO_NULL, WORLD, &cells, &window);
    MPI_Win_fence(0, window);
    SENDS(12, MPI_Accumulate, out, 3, MPI_INT, other, 0, 3, MPI_INT, MPI_SUM, window);
    MOVES(20, 20, 0, MPI_Get_accumulate, out, 5, MPI_INT, in, 5, MPI_INT, other, 8, 5, MPI_INT, MPI_SUM,
          window);
    MOVES(4, 4, 0, MPI_Compare_and_swap, out, out + 1, in + 16, MPI_INT, other, 16, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);
}

/* Each moves 3 ints. Those with an offset have it before the buffer. */
#define ACCESS(call, ...) MOVES(0, 0, 12, call, file, __VA_ARGS__)
#define BLOCKING(call, ...) ACCESS(call, ##__VA_ARGS__, in, 3, MPI_INT, IGNORE)
#define IMMEDIATE(call, ...) (ACCESS(call, ##__VA_ARGS__, in, 3, MPI_INT, &request), finish())
#define SPLIT(call, ...) \
    (ACCESS(call##_begin, ##__VA_ARGS__, in, 3, MPI_INT), MOVES(0, 0, 0, call##_end, file, in, IGNORE))
#define EVERY_ACCESS(way)                    \
    BLOCKING(MPI_File_##way);                \
    BLOCKING(MPI_File_##way##_all);          \
    BLOCKING(MPI_File_##way##_at, 40);       \
    BLOCKING(MPI_File_##way##_at_all, 40);   \
    BLOCKING(MPI_File_##way##_shared);       \
    BLOCKING(MPI_File_##way##_ordered);      \
    IMMEDIATE(MPI_File_i##way);              \
    IMMEDIATE(MPI_File_i##way##_all);        \
    IMMEDIATE(MPI_File_i##way##_at, 40);     \
    IMMEDIATE(MPI_File_i##way##_at_all, 40); \
    IMMEDIATE(MPI_File_i##way##_shared);     \
    SPLIT(MPI_File_##way##_all);             \
    SPLIT(MPI_File_##way##_at_all, 40);      \
    SPLIT(MPI_File_##way##_ordered)

static void files(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, other ? "0.dat" : "1.dat", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL,
                  &file);
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    EVERY_ACCESS(write);
    MPI_File_seek(file, 0, MPI_SEEK_SET);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    EVERY_ACCESS(read);
    MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &other);
    other = 1 - other;
    if (!freopen(other ? "0.expected" : "1.expected", "w", stdout))
        return 1;
    sends();
    collectives();
    one_sided();
    files();
    return MPI_Finalize();
}
