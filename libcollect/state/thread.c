#include "libcollect/state/thread.h"

#include "libcollect/base/cpus.h"
#include "libcollect/state/rows.h"

__thread struct thread *thread_current;

static struct thread *_Atomic newest;

struct thread *thread_list(void)
{
    return newest;
}

void thread_list_add(struct thread *thread)
{
    thread->next = newest;
    while (!atomic_compare_exchange_weak(&newest, &thread->next, thread)) {
    }
}

void thread_list_clear(void)
{
    newest = NULL;
}

void thread_note_binding(struct thread *thread)
{
    char cpus[512];
    if (cpus_of_thread(thread->tid, cpus, sizeof cpus))
        thread->row->cpus = rows_text(cpus);
}
