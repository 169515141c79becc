#include "wrappers/mpi/world.h"

#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/lifecycle/rank.h"
#include "libcollect/state/rows.h"

#include <errno.h>

/* Any one that is open will do, so more need not be remembered. */
#define MAX_SESSIONS 16

static struct session {
    mpi_handle handle, everyone;
} sessions[MAX_SESSIONS];
static int session_count;

/* Keeps a session's group alive while another thread uses it. No signal handler takes it. */
static _Atomic bool lock;

static void open_session(mpi_handle session)
{
    mpi_handle everyone = 0;
    kernel_lock(&lock);
    if (session_count < MAX_SESSIONS && mpi.Group_from_session_pset &&
        mpi.Group_from_session_pset(session, "mpi://WORLD", &everyone) == 0)
        sessions[session_count++] = (struct session){session, everyone};
    kernel_unlock(&lock);
}

void world_close_session(mpi_handle session)
{
    kernel_lock(&lock);
    for (int i = 0; i < session_count; i++) {
        if (sessions[i].handle == session) {
            mpi.Group_free(&sessions[i].everyone);
            sessions[i] = sessions[--session_count];
        }
    }
    kernel_unlock(&lock);
}

/* Sessions may begin before MPI_Init and go on after MPI_Finalize, and MPI_COMM_WORLD is then an error. */
static bool has_comm_world(void)
{
    int has_begun = 0, has_ended = 1;
    return mpi.family.world && mpi.Initialized(&has_begun) == 0 && has_begun &&
           mpi.Finalized(&has_ended) == 0 && !has_ended;
}

/* This process's rank among all, and their number. False if MPI does not say. */
static bool find_self(int *rank, int *size)
{
    if (has_comm_world())
        return mpi.Comm_rank(mpi.family.world, rank) == 0 && mpi.Comm_size(mpi.family.world, size) == 0;
    kernel_lock(&lock);
    bool is_found = session_count && mpi.Group_rank(sessions->everyone, rank) == 0 &&
                    mpi.Group_size(sessions->everyone, size) == 0;
    kernel_unlock(&lock);
    return is_found;
}

int world_rank_of(mpi_handle group, int rank)
{
    int world_rank = -1;
    mpi_handle world = 0;
    if (!has_comm_world()) {
        kernel_lock(&lock);
        if (session_count)
            mpi.Group_translate_ranks(group, 1, &rank, sessions->everyone, &world_rank);
        kernel_unlock(&lock);
    } else if (mpi.Comm_group(mpi.family.world, &world) == 0) {
        mpi.Group_translate_ranks(group, 1, &rank, world, &world_rank);
        mpi.Group_free(&world);
    }
    return world_rank;
}

static void note_unknown_library(void)
{
    char note[LIBRARY_NOTE_BYTES];
    library_explain_unknown(note);
    struct thread *thread = thread_self();
    if (thread)
        rows_note(thread, "mpi", note);
}

static enum library_state examine_library(uintptr_t session_at)
{
    static int (*initialized)(int *);
    if (!initialized)
        initialized = interpose_find("PMPI_Initialized");
    int has_world = 0, rank = 0, size = 0;
    if (initialized && (initialized(&has_world) != 0 || !has_world) && !session_at)
        return LIBRARY_UNSEEN;
    bool is_known = initialized && library_adopt(initialized, has_world);
    if (is_known && session_at)
        open_session(library_handle_at(session_at, 0));
    if (!is_known || !find_self(&rank, &size)) {
        rank_set(0, 0);
        note_unknown_library();
        return LIBRARY_UNKNOWN;
    }
    rank_set(rank, size);
    return LIBRARY_KNOWN;
}

void world_join(uintptr_t session_at)
{
    /* No signal handler takes it. */
    static _Atomic bool joining;
    int saved_errno = errno;
    kernel_lock(&joining);
    if (library_state == LIBRARY_UNSEEN)
        library_state = examine_library(session_at);
    else if (library_state == LIBRARY_KNOWN && session_at)
        open_session(library_handle_at(session_at, 0));
    else if (library_state == LIBRARY_KNOWN)
        library_find_world();
    kernel_unlock(&joining);
    errno = saved_errno;
}
