#include "wrappers/mpi/milestones.h"

#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/lifecycle/rank.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"

#include <errno.h>
#include <string.h>

/* Copies every thread's times into the calling thread's mpi_marks, the first time that a mark is reached. */
static void record_mark(struct thread *thread, enum span_mark mark)
{
    static _Atomic bool reached[MARK_FINALIZING + 1];
    if (atomic_exchange(&reached[mark], true))
        return;
    thread_hold(thread);
    FOR_EACH_THREAD (each) {
        if (!each->row)
            continue;
        if (each->alive)
            thread_book_activity(each);
        struct mpi_marks_row *row = ROW(thread, mpi_marks, .mark = mark, .member = each->number + 1);
        memcpy(row->activity_ns, each->row->activity_ns, sizeof row->activity_ns);
        row->traced_ns = each->row->traced_ns;
    }
    thread_release(thread);
}

static void control_recording(const struct entry *entry, const uintptr_t *words)
{
    int level = entry->binding == BINDING_FORTRAN ? *(const int *)words[0] : (int)words[0];
    if (level == 0)
        recording_pause(PAUSED_BY_PROGRAM);
    else if (level == 1)
        recording_resume(PAUSED_BY_PROGRAM);
}

void milestones_before_call(struct mpi_thread *state, const uintptr_t *words)
{
    int saved_errno = errno;
    switch (state->entry->call->shape) {
    case SHAPE_INIT:
        rank_expect_mpi(MPI_SIGN_USED);
        break;
    case SHAPE_FINALIZE:
        record_mark(state->thread, MARK_FINALIZING);
        break;
    case SHAPE_ABORT:
        if (state->is_recorded)
            tally_row_without_bytes(state)->calls++;
        state->is_recorded = false;
        lifecycle_end(ENDING_ABORT, 0);
        break;
    default:
        control_recording(state->entry, words);
    }
    errno = saved_errno;
}

void milestones_after_init(struct thread *thread)
{
    record_mark(thread, MARK_INITIALIZED);
}
