/* The collector's state for one thread, its clock, and what the thread is doing. */
#pragma once

#include "libcollect/base/clock.h"
#include "libcollect/state/process.h"
#include "libcollect/state/translation.h"
#include "profile/tables/schema.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/types.h>

struct thread_table {
    struct chunk *chunk; /* the one being filled */
    uint32_t *index;     /* open addressing; row offsets in the segment, in cells */
    uint32_t index_mask;
    uint32_t rows;
    void *other;
};

/* How a thread samples the allocations of each class of sizes; see heap/block_sampling.h. */
#define SMALL_CLASSES 32
#define LARGE_CLASSES 3
struct block_sampling {
    struct block_sampler {
        int64_t countdown_bytes;
        uint64_t gap_bytes, sampled_ns; /* from its last sample to the next, and when that was */
        uintptr_t last_start;
        unsigned free_samples;
    } small[SMALL_CLASSES], large[LARGE_CLASSES];
    uint64_t paid_ns; /* when all samples will have been earned */
    uint64_t draws, added_paths;
};

/* Never freed. When a thread ends, a later one may take over its state, tables and parts' pointers. */
struct thread {
    uint64_t clock_offset_ns;        /* thread_now() is clock_ns() minus this... */
    _Atomic uint64_t clock_until_ns; /* ...until then */
    enum activity activity;
    volatile bool is_untimed; /* see thread_switch_untimed() */
    uint64_t activity_since_ns;
    struct threads_row *row;
    volatile sig_atomic_t busy;      /* see thread_hold() */
    volatile sig_atomic_t in_window; /* its work should run translated */
    uint64_t path_base; /* the call path that its own paths hang under: set for OpenMP workers, else 0 */
    struct named_region *inherited_named_region; /* likewise, the one that its own lie in, or NULL */
    struct wait *_Atomic open_wait;              /* the blocking call that it is in; stale after a longjmp */

    /* Each belongs to the part of that name, and starts as NULL. */
    struct mpi_thread *mpi;
    struct openmp_thread *openmp;
    struct named_regions_thread *named_regions;
    struct paths_thread *paths;
    struct waits_thread *waits;
    struct timeline_thread *timeline;
    struct lockstep_thread *lockstep;
    struct counters_thread *counters;
    struct fingerprint *fingerprint;
    struct io_thread *io;

    uint32_t number;
    pid_t tid;
    _Atomic bool claimed, alive;
    uintptr_t stack_low,
        stack_high; /* as far as it may grow; only the part above the stack pointer is mapped */
    uintptr_t start_function;
    struct thread *next;

    uint64_t all_traced_ns; /* thread_all_traced_ns() at its last reading of the clock */
    uint64_t stopped_ns;    /* the part of that in which it lived, and which its clock has left out */
    uint64_t stopped_in_mpi_ns;
    uint64_t sampled_cpu_ns, booked_cpu_ns;
    uint64_t charged_ns; /* all that was ever booked, also while recording was paused */
    struct tick_reading {
        uint64_t wall_ns, cpu_ns, ticked_ns, user_ns, sleeps;
        uint64_t page_faults; /* less spot's own */
    } last_tick;
    uint64_t exact_flops;     /* booked so far, of the windows whose counts are not scaled */
    uint64_t unplaced_faults; /* since its last sample in the kernel */
    struct {
        uint64_t faults, faults_before, ended_ns;
    } own_work; /* see waits/own_work.h */
    struct allocations_row *unnamed_allocations;
    struct block_sampling block_sampling;
    uint64_t ticks, held_ticks; /* the second counts those in a row */
    uintptr_t held_pc;          /* at the last of them */
    int timer;
    void *start_argument;
    char *signal_stack;
    stack_t program_signal_stack;
    const sigset_t *volatile suspension_mask; /* see SIGNALS_SUSPENDING */
    bool program_blocks_tick;
    volatile bool is_spawning; /* its one hold is around libc's code, so a handler may lift it */
    volatile unsigned broken_calls, ticks_after_calls, handled_signals; /* see SIGNALS_RESTARTING */
    struct thread_table tables[TABLE_COUNT];
};

extern __thread struct thread *thread_current;

/* The calling thread, or NULL if it is not being profiled: then a wrapper only forwards its call. */
static inline struct thread *thread_self(void)
{
    return *process_active ? thread_current : NULL;
}

/* The newest of all threads' states, dead ones too. Safe to walk at any time. */
struct thread *thread_list(void);
#define FOR_EACH_THREAD(each) for (struct thread *each = thread_list(); each; (each) = (each)->next)

uint64_t thread_now_slowly(struct thread *thread, uint64_t raw_ns);

/* The thread's clock, for every wall time that goes into a table. It stands still while recording is paused
 * and while any thread is in a trace window, so only differences within one thread mean anything. */
static inline uint64_t thread_now(struct thread *thread)
{
    uint64_t raw_ns = clock_ns();
    if (__builtin_expect(raw_ns < atomic_load_explicit(&thread->clock_until_ns, memory_order_relaxed), 1))
        return raw_ns - thread->clock_offset_ns;
    return thread_now_slowly(thread, raw_ns);
}

/* The activity that the time since the last switch is booked to. */
static inline enum activity thread_timed_activity(const struct thread *thread)
{
    return thread->is_untimed && thread->activity == ACTIVITY_MPI ? ACTIVITY_WORK : thread->activity;
}

static inline bool thread_is_timed_in_mpi(const struct thread *thread)
{
    enum activity activity = thread_timed_activity(thread);
    return activity == ACTIVITY_MPI || activity == ACTIVITY_MPI_SETUP;
}

static inline void thread_set_activity(struct thread *thread, enum activity activity)
{
    thread->activity = activity;
    atomic_signal_fence(memory_order_seq_cst);
    if (thread->in_window) {
        if (activity == ACTIVITY_WORK)
            translation.enter();
        else
            translation.leave();
    }
}

/* Books the time since the last switch and moves the calling thread to `activity`: away from ACTIVITY_WORK it
 * runs natively, back in it translated if a window is open. Returns thread_now(). Preserves errno. To return
 * to what went before, read thread->activity first. Switches need not nest. */
static inline uint64_t thread_switch(struct thread *thread, enum activity activity)
{
    uint64_t now_ns = thread_now(thread);
    uint64_t since_ns = thread->activity_since_ns;
    if (now_ns > since_ns) {
        thread->activity_since_ns = now_ns;
        thread->row->activity_ns[thread_timed_activity(thread)] += now_ns - since_ns;
    }
    thread_set_activity(thread, activity);
    return now_ns;
}

/* Leaves ACTIVITY_WORK, or comes back to it, without reading the clock: the time away is booked as work. */
static inline void thread_switch_untimed(struct thread *thread, enum activity activity)
{
    if (activity != ACTIVITY_WORK)
        thread->is_untimed = true;
    atomic_signal_fence(memory_order_seq_cst);
    thread_set_activity(thread, activity);
    if (activity == ACTIVITY_WORK)
        thread->is_untimed = false;
}

/* Brackets spot's own work outside a signal handler: it runs natively, and the sampler keeps away, so tables
 * that the sampler also writes are safe to use. Nests. Keep it short, and do not block inside. */
static inline void thread_hold(struct thread *thread)
{
    thread->busy++;
    atomic_signal_fence(memory_order_seq_cst);
    if (thread->in_window)
        translation.leave();
}

static inline void thread_release(struct thread *thread)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (--thread->busy == 0 && thread->in_window && thread->activity == ACTIVITY_WORK)
        translation.enter();
}

/* Stops all threads' clocks until clock_ns() reaches `until_raw_ns`. Call it with signals blocked. */
void thread_freeze_clocks(uint64_t until_raw_ns);

/* How much of the recorded time up to `recorded_ns` had a trace window open in any thread. */
uint64_t thread_all_traced_ns(uint64_t recorded_ns);

/* For a new thread, and for a forked child. */
void thread_start_clock(struct thread *thread);
void thread_reset_clocks(void);

/* Makes every thread's next thread_now() look at the recording clock again. */
void thread_invalidate_clocks(void);

/* The kernel's CPU clocks of a thread. */
enum cpu_clock {
    CPU_BY_TICKS = 4,      /* the sum of the ticks that met it */
    CPU_BY_USER_TICKS = 5, /* of those outside the kernel */
    CPU_BY_SCHEDULER = 6   /* exact */
};

static inline clockid_t thread_cpu_clock(const struct thread *thread, enum cpu_clock which)
{
    return (clockid_t)(~(unsigned)thread->tid << 3 | which);
}

/* The CPU time of a live thread, or 0. */
static inline uint64_t thread_cpu_ns(const struct thread *thread)
{
    return clock_read_ns(thread_cpu_clock(thread, CPU_BY_SCHEDULER));
}

/* Its part outside the kernel, to within some ticks. */
static inline uint64_t thread_user_ns(const struct thread *thread)
{
    return clock_read_ns(thread_cpu_clock(thread, CPU_BY_USER_TICKS));
}

/* Adds the running activity's time so far to the thread's row. Any thread may call it at the process's end.
 */
void thread_book_activity(struct thread *thread);

/* Records the CPUs that the thread is bound to at this moment. */
void thread_note_binding(struct thread *thread);

/* Makes a new state the newest of the list. A forked child starts with an empty one. */
void thread_list_add(struct thread *thread);
void thread_list_clear(void);

/* Lets a later thread take the state over. */
static inline void thread_unclaim(struct thread *thread)
{
    thread->claimed = false;
}
