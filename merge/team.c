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

struct team {
    struct relay_greeting place;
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
static bool start_relay(struct team *team)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
        return false;
    team->socket = ends[0];
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    g_autofree char *path = relay_path();
    g_autofree char *number = g_strdup_printf("%d", ends[1]);
    if (posix_spawn(&team->relay, path, NULL, NULL, (char *[]){path, number, NULL}, environ) != 0)
        team->relay = 0;
    close(ends[1]);
    return stream_read(team->socket, &team->place, sizeof team->place);
}

struct team *team_join(bool *is_spare, const char **obstacle)
{
    struct relay_greeting expected = place_in_launch();
    *is_spare = expected.rank != 0;
    *obstacle = NULL;
    if (expected.size < 2)
        return NULL;
    if (!getenv("PMIX_RANK") && !getenv("PMI_RANK")) {
        *obstacle = "the launcher offers no MPI (try srun --mpi=pmix)";
        return NULL;
    }
    struct team *team = g_new0(struct team, 1);
    team->socket = -1;
    if (start_relay(team) && team->place.size == expected.size) {
        *is_spare = false;
        return team;
    }
    *obstacle = team->relay ? "the launcher does not suit the MPI that spot was built with"
                            : "spot was built without MPI";
    team_leave(team);
    return NULL;
}

void team_leave(struct team *team)
{
    if (!team)
        return;
    if (team->socket >= 0) {
        send(team->socket, &(struct relay_request){RELAY_FINISH, 0}, sizeof(struct relay_request),
             MSG_NOSIGNAL);
        close(team->socket);
    }
    if (team->relay)
        waitpid(team->relay, NULL, 0);
    g_free(team);
}

unsigned team_rank(const struct team *team)
{
    return team ? team->place.rank : 0;
}

unsigned team_size(const struct team *team)
{
    return team ? team->place.size : 1;
}

static void exchange(struct team *team, enum relay_action action, unsigned peer, GString *message)
{
    uint64_t bytes = message->len;
    bool ok = stream_write(team->socket, &(struct relay_request){action, peer}, sizeof(struct relay_request));
    if (action == RELAY_SEND)
        ok = ok && stream_write(team->socket, &bytes, sizeof bytes) &&
             stream_write(team->socket, message->str, bytes);
    else
        ok = ok && stream_read(team->socket, &bytes, sizeof bytes) &&
             stream_read(team->socket, g_string_set_size(message, bytes)->str, bytes);
    if (!ok) {
        fprintf(stderr, "spot-merge: process %u lost its connection to process %u\n", team->place.rank, peer);
        exit(1);
    }
}

/* A process's children are at the powers of two below this distance, and its parent is this far before it. */
static unsigned reach(const struct team *team)
{
    unsigned rank = team_rank(team);
    return rank ? rank & -rank : 1U << g_bit_storage(team_size(team));
}

void team_reduce(struct team *team, void (*absorb)(const GString *message, void *data),
                 GString *(*pack)(void *data), void *data)
{
    unsigned rank = team_rank(team);
    for (unsigned distance = 1; distance < reach(team) && rank + distance < team_size(team); distance *= 2) {
        g_autoptr(GString) message = g_string_new(NULL);
        exchange(team, RELAY_RECEIVE, rank + distance, message);
        absorb(message, data);
    }
    if (rank) {
        g_autoptr(GString) message = pack(data);
        exchange(team, RELAY_SEND, rank - reach(team), message);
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

void team_share(struct team *team, GString *bytes)
{
    unsigned rank = team_rank(team);
    team_reduce(team, append, copy, bytes);
    if (rank)
        exchange(team, RELAY_RECEIVE, rank - reach(team), bytes);
    for (unsigned distance = reach(team) / 2; distance; distance /= 2)
        if (rank + distance < team_size(team))
            exchange(team, RELAY_SEND, rank + distance, bytes);
}
