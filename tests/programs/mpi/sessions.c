/* Each rank sends 40 bytes to the next, in a session, on a communicator whose ranks are in reverse order.
 * With an argument, the session begins before MPI_Init and the message follows MPI_Finalize. */
#include <mpi.h>

#if MPI_VERSION >= 4
int main(int argc, char **argv)
{
    MPI_Session session;
    MPI_Group everyone;
    MPI_Comm forward, backward;
    int rank, size, out[10] = {0}, in[10];
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    if (argc > 1)
        MPI_Init(&argc, &argv);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &everyone);
    MPI_Comm_create_from_group(everyone, "spot.test", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &forward);
    MPI_Comm_size(forward, &size);
    MPI_Comm_rank(forward, &rank);
    MPI_Comm_split(forward, 0, -rank, &backward);
    if (argc > 1)
        MPI_Finalize();
    MPI_Comm_rank(backward, &rank);
    MPI_Sendrecv(out, 10, MPI_INT, (rank + size - 1) % size, 0, in, 10, MPI_INT, (rank + 1) % size, 0,
                 backward, MPI_STATUS_IGNORE);
    MPI_Comm_free(&backward);
    MPI_Comm_free(&forward);
    MPI_Group_free(&everyone);
    return MPI_Session_finalize(&session);
}
#endif
