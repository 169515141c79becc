/* A stand-in for an MPI that only answers queries: rank 1 of 2, with datatypes of 8 bytes.
 *   CORE       the library beneath Open MPI 6's two interfaces
 *   INTERFACE  one of those: with ABI_MAJOR 1 the standard one, and with -1 Open MPI's own
 *   otherwise  a program that sends 3 elements to rank 0 of the world */
#include <stdint.h>
#include <stdlib.h>

#ifndef ABI_MAJOR
#define ABI_MAJOR 1
#endif

#ifdef CORE
char ompi_mpi_comm_world[64];
#else
extern char ompi_mpi_comm_world[];
#define WORLD (ABI_MAJOR == 1 ? (void *)0x101 : ompi_mpi_comm_world)

#ifdef INTERFACE
#define ANSWER(name, value)                  \
    int PMPI_##name(void *comm, int *answer) \
    {                                        \
        if (comm != WORLD)                   \
            abort();                         \
        *answer = value;                     \
        return 0;                            \
    }
ANSWER(Comm_rank, 1)
ANSWER(Comm_size, 2)
ANSWER(Comm_test_inter, 0)

#define DEFINE(name, result, body, ...) \
    result name(__VA_ARGS__)            \
    {                                   \
        body;                           \
    }
DEFINE(PMPI_Abi_get_version, int, *major = ABI_MAJOR; *minor = 0; return 0, int *major, int *minor)
DEFINE(PMPI_Initialized, int, *flag = 1; return 0, int *flag)
DEFINE(PMPI_Finalized, int, *flag = 0; return 0, int *flag)
DEFINE(PMPI_Type_size_x, int, *bytes = 8; return 0, void *type, int64_t *bytes)
DEFINE(PMPI_Comm_f2c, void *, return ompi_mpi_comm_world, int comm)
DEFINE(PMPI_Op_f2c, void *, return NULL, int op)
DEFINE(MPI_Init, int, return 0, void)
DEFINE(MPI_Send, int, return 0, void)

#define UNUSED(name) DEFINE(PMPI_##name, int, abort(), void)
UNUSED(Comm_remote_size)
UNUSED(Comm_group)
UNUSED(Comm_remote_group)
UNUSED(Win_get_group)
UNUSED(Group_rank)
UNUSED(Group_size)
UNUSED(Group_translate_ranks)
UNUSED(Group_free)
UNUSED(Topo_test)
UNUSED(Cartdim_get)
UNUSED(Cart_shift)
UNUSED(Graph_neighbors_count)
UNUSED(Dist_graph_neighbors_count)
#else
int MPI_Init(int *argc, char ***argv);
int MPI_Send(void *buffer, int count, void *type, int peer, int tag, void *comm);

int main(int argc, char **argv)
{
    return MPI_Init(&argc, &argv) || MPI_Send(argv, 3, argv, 0, 0, WORLD);
}
#endif
#endif
