/* A thread's clock: the recording clock less the trace windows of all threads.
 *
 * A thread that waits for a traced one must not count the delay, even if it sleeps and so opens no window.
 * Its clock then has to stop at work too, or windows would hide more of the waiting than of the work. */
#include "libcollect/base/kernel.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/thread.h"

/* Intervals on the recording clock. */
struct stoppages {
    uint64_t total_ns; /* up to the end of the latest */
    uint64_t until_ns;
};

/* The union of all threads' trace windows. */
static struct stoppages shared;
static _Atomic bool shared_lock;

/* Odd while `shared` is being changed; it also moves when recording pauses or resumes. */
static _Atomic unsigned version;

static uint64_t stopped_by(struct stoppages stoppages, uint64_t recorded_ns)
{
    uint64_t ahead_ns = stoppages.until_ns > recorded_ns ? stoppages.until_ns - recorded_ns : 0;
    return stoppages.total_ns > ahead_ns ? stoppages.total_ns - ahead_ns : 0;
}

static void stop_until(struct stoppages *stoppages, uint64_t recorded_ns, uint64_t until_ns)
{
    stoppages->total_ns = stopped_by(*stoppages, recorded_ns) + (until_ns - recorded_ns);
    stoppages->until_ns = until_ns;
}

/* Moves `*seen_ns` forward to `ns`, and returns by how much. */
static uint64_t advance(uint64_t *seen_ns, uint64_t ns)
{
    uint64_t step_ns = ns > *seen_ns ? ns - *seen_ns : 0;
    *seen_ns += step_ns;
    return step_ns;
}

void thread_invalidate_clocks(void)
{
    version += 2;
    FOR_EACH_THREAD (thread)
        thread->clock_until_ns = 0;
}

uint64_t thread_now_slowly(struct thread *thread, uint64_t raw_ns)
{
    thread->busy++;
    unsigned seen = version;
    uint64_t steady_until_ns, recorded_ns = recording_clock(raw_ns, &steady_until_ns);
    struct stoppages all = shared;
    atomic_thread_fence(memory_order_acquire);
    bool consistent = seen % 2 == 0 && seen == version;

    uint64_t stopped_ns = consistent ? advance(&thread->all_traced_ns, stopped_by(all, recorded_ns)) : 0;
    thread->stopped_ns += stopped_ns;
    thread->stopped_in_mpi_ns += thread_is_timed_in_mpi(thread) ? stopped_ns : 0;
    uint64_t now_ns = recorded_ns > thread->stopped_ns ? recorded_ns - thread->stopped_ns : 0;

    if (consistent && recorded_ns >= all.until_ns && steady_until_ns) {
        thread->clock_offset_ns = raw_ns - now_ns;
        thread->clock_until_ns = steady_until_ns;
        if (seen != version)
            thread->clock_until_ns = 0;
    }
    atomic_signal_fence(memory_order_seq_cst);
    thread->busy--;
    return now_ns;
}

void thread_freeze_clocks(uint64_t until_raw_ns)
{
    uint64_t raw_ns = clock_ns(), steady_until_ns;
    uint64_t recorded_ns = recording_clock(raw_ns, &steady_until_ns);
    uint64_t until_ns = recorded_ns + (until_raw_ns > raw_ns ? until_raw_ns - raw_ns : 0);
    /* A thread that holds the lock is noting the same window. */
    if (until_ns > shared.until_ns && kernel_try_lock(&shared_lock)) {
        version++;
        stop_until(&shared, recorded_ns, until_ns);
        version++;
        kernel_unlock(&shared_lock);
        thread_invalidate_clocks();
    }
}

uint64_t thread_all_traced_ns(uint64_t recorded_ns)
{
    /* A writer that has lost its CPU is not waited for: its half-made change is off by one window at most. */
    unsigned seen, tries = 3;
    struct stoppages all;
    do {
        seen = version;
        all = shared;
        atomic_thread_fence(memory_order_acquire);
    } while ((seen % 2 || seen != version) && --tries);
    return stopped_by(all, recorded_ns);
}

void thread_book_activity(struct thread *thread)
{
    uint64_t now_ns;
    if (thread == thread_current) {
        now_ns = thread_now(thread);
    } else {
        /* The thread may be running, so its clock is read on a copy. */
        struct thread copy = {.all_traced_ns = thread->all_traced_ns, .stopped_ns = thread->stopped_ns};
        now_ns = thread_now_slowly(&copy, clock_ns());
    }
    thread->row->activity_ns[thread_timed_activity(thread)] += advance(&thread->activity_since_ns, now_ns);
    thread->row->traced_ns = thread->stopped_ns;
}

void thread_start_clock(struct thread *thread)
{
    thread->activity = ACTIVITY_WORK;
    thread->is_untimed = false;
    uint64_t raw_ns = clock_ns(), steady_until_ns;
    thread->all_traced_ns = thread_all_traced_ns(recording_clock(raw_ns, &steady_until_ns));
    thread->activity_since_ns = thread_now_slowly(thread, raw_ns);
}

void thread_reset_clocks(void)
{
    shared = (struct stoppages){0};
    shared_lock = false;
    version = 0;
}
