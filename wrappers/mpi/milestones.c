#include "wrappers/mpi/marks.h"

#include "libcollect/state/rows.h"

#include <string.h>

void marks_record(struct thread *thread, enum span_mark mark)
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
