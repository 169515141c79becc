#include "merge/team.h"

#include "common/stream.h"
#include "merge/relay.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define RELAY "spot/spot-merge-mpi"

struct team_member {
    struct partners partners; /* first, so that it leads to the rest */
    int socket;
    pid_t relay;
};

static unsigned variable(const char *name)
{
    const char *value = getenv(name);
    return value ? (unsigned)strtoul(value, NULL, 10) : 0;
}

/* Inside a batch script Slurm sets SLURM_PROCID and SLURM_NTASKS too, but the size of a step only in a step.
 * mpirun comes first, since its daemons may themselves be a step. */
static struct relay_greeting place_in_launch(void)
{
    static const char *const launchers[][2] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                               {"PMI_RANK", "PMI_SIZE"},
                                               {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
    /* After srun --pty, a shell has the variables of a step whose other tasks run no spot-merge. */
    size_t count = G_N_ELEMENTS(launchers) - (getenv("SLURM_PTY_PORT") != NULL);
    for (size_t i = 0; i < count; i++)
        if (getenv(launchers[i][0]) && variable(launchers[i][1]))
            return (struct relay_greeting){variable(launchers[i][0]), variable(launchers[i][1])};
    return (struct relay_greeting){0, 1};
}

static char *relay_path(void)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : "");
    g_autofree char *installed = g_build_filename(folder, BIN_TO_LIB, RELAY, NULL);
    /* A build folder has bin/ and lib/, wherever libdir is. */
    return access(installed, X_OK) == 0 ? g_steal_pointer(&installed)
                                        : g_build_filename(folder, "..", "lib", RELAY, NULL);
}

/* The relay inherits every descriptor, since a launcher may have passed one for MPI. */
static bool start_relay(struct team_member *member, struct relay_greeting *place)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    member->socket = ends[0];
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    g_autofree char *path = relay_path();
    g_autofree char *number = g_strdup_printf("%d", ends[1]);
    if (posix_spawn(&member->relay, path, NULL, NULL, (char *[]){path, number, NULL}, environ) != 0)
        member->relay = 0;
    close(ends[1]);
    return stream_read(member->socket, place, sizeof *place);
}

static void exchange(const struct partners *partners, enum relay_action action, unsigned peer,
                     GString *message)
{
    int socket = ((const struct team_member *)partners)->socket;
    uint64_t bytes = message->len;
    bool ok = stream_write(socket, &(struct relay_request){action, peer}, sizeof(struct relay_request));
    if (action == RELAY_SEND)
        ok = ok && stream_write(socket, &bytes, sizeof bytes) && stream_write(socket, message->str, bytes);
    else
        ok = ok && stream_read(socket, &bytes, sizeof bytes) &&
             stream_read(socket, g_string_set_size(message, bytes)->str, bytes);
    if (!ok) {
        fprintf(stderr, "spot-merge: process %u lost its connection to process %u\n", partners->rank, peer);
        exit(1);
    }
}

/* In the binomial tree, a process's children are at the powers of two below this distance, and its parent is
 * this far before it. */
static unsigned reach(const struct partners *partners)
{
    return partners->rank ? partners->rank & -partners->rank : 1U << g_bit_storage(partners->size);
}

static void reduce(const struct partners *partners, struct reduction reduction)
{
    unsigned rank = partners->rank;
    for (unsigned distance = 1; distance < reach(partners) && rank + distance < partners->size;
         distance *= 2) {
        g_autoptr(GString) message = g_string_new(NULL);
        exchange(partners, RELAY_RECEIVE, rank + distance, message);
        reduction.absorb(message, reduction.data);
    }
    if (rank) {
        g_autoptr(GString) message = reduction.pack(reduction.data);
        exchange(partners, RELAY_SEND, rank - reach(partners), message);
    }
}

static void append(const GString *message, void *bytes)
{
    g_string_append_len(bytes, message->str, (gssize)message->len);
}

static GString *copy(void *bytes)
{
    return g_string_new_len(((GString *)bytes)->str, (gssize)((GString *)bytes)->len);
}

static void share(const struct partners *partners, GString *bytes)
{
    unsigned rank = partners->rank;
    reduce(partners, (struct reduction){append, copy, bytes});
    if (rank)
        exchange(partners, RELAY_RECEIVE, rank - reach(partners), bytes);
    for (unsigned distance = reach(partners) / 2; distance; distance /= 2)
        if (rank + distance < partners->size)
            exchange(partners, RELAY_SEND, rank + distance, bytes);
}

struct partners *team_join(bool *is_spare, const char **obstacle)
{
    struct relay_greeting expected = place_in_launch(), place;
    *is_spare = expected.rank != 0;
    *obstacle = NULL;
    if (expected.size < 2)
        return NULL;
    if (!getenv("PMIX_RANK") && !getenv("PMI_RANK")) {
        *obstacle = "the launcher offers no MPI (try srun --mpi=pmix)";
        return NULL;
    }
    struct team_member *member = g_new0(struct team_member, 1);
    member->socket = -1;
    if (start_relay(member, &place) && place.size == expected.size) {
        *is_spare = false;
        member->partners = (struct partners){place.rank, place.size, reduce, share};
        return &member->partners;
    }
    *obstacle = member->relay ? "the launcher does not suit the MPI that spot was built with"
                              : "spot was built without MPI";
    team_leave(&member->partners);
    return NULL;
}

void team_leave(struct partners *partners)
{
    struct team_member *member = (struct team_member *)partners;
    if (!member)
        return;
    if (member->socket >= 0) {
        send(member->socket, &(struct relay_request){RELAY_FINISH, 0}, sizeof(struct relay_request),
             MSG_NOSIGNAL);
        close(member->socket);
    }
    if (member->relay)
        waitpid(member->relay, NULL, 0);
    g_free(member);
}
