#include "libcollect/waits/waits.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/paths/paths.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/process.h"
#include "libcollect/state/rows.h"
#include "libcollect/timeline/timeline.h"
#include "libcollect/waits/absence.h"
#include "libcollect/waits/lockstep.h"

/* A sample this little below an open call's frame is inside that call. */
#define CALL_FRAMES_BYTES 2048

/* A thread that is being traced has a tick at least this often, if it has a CPU. */
#define TICK_SPACING_NS (20 * UINT64_C(1000000))

struct waits_thread {
    _Atomic bool locked; /* against a flush from another thread */
    struct absence_meter meter;
    /* Preemption goes to the next sample, which is where the thread runs as likely as anywhere. */
    uint64_t pending_preempted_ns, pending_involuntary;
    uint64_t pending_from_ns, pending_until_ns; /* the intervals that it came in */
    uint64_t preempted_ns, doubtful_ns;         /* totals of this thread's life */
    struct switches doubtful_switches;
    _Atomic uint64_t traced_tick_ns; /* when it last had a tick in a trace window */
    struct waits_row *unattributed;
};

/* NULL if the thread's waits are not kept, or are being flushed. */
static struct waits_thread *acquire(const struct thread *thread)
{
    return thread->waits && kernel_try_lock(&thread->waits->locked) ? thread->waits : NULL;
}

static void release(struct waits_thread *waits)
{
    kernel_unlock(&waits->locked);
}

/* Other ranks follow the same schedule, so in MPI the process's own windows stand for theirs. */
static bool was_held_up_by_tracing(const struct thread *thread, uint64_t since_ns)
{
    if (thread->activity != ACTIVITY_WORK)
        return true;
    FOR_EACH_THREAD (other)
        if (other != thread && other->waits && other->waits->traced_tick_ns + TICK_SPACING_NS > since_ns)
            return true;
    return false;
}

/* For an interval, or what is left of one, in which the thread has waited for others since `since_ns`. */
static void leave_out_tracing(struct thread *thread, struct interval *interval, uint64_t since_ns)
{
    uint64_t traced_ns = smaller(interval->traced_ns, interval->absent.blocked_ns);
    if (!traced_ns || !was_held_up_by_tracing(thread, since_ns))
        return;
    struct timeline_times_row amounts = {.activity = thread->activity, .traced_ns = traced_ns};
    timeline_add_time(thread, &amounts, since_ns, thread->waits->meter.last.wall_ns);
    interval->traced_ns = 0;
    interval->absent.blocked_ns -= traced_ns;
    interval->doubtful_ns = smaller(interval->doubtful_ns, interval->absent.blocked_ns);
    if (interval->absent.blocked_ns == 0)
        interval->switches.voluntary = 0;
}

/* Books what no call has claimed. Waits that no wrapper sees are mostly futexes, and so are for threads. */
static void book_remainder(struct thread *thread, struct interval interval, uint64_t since_ns)
{
    struct waits_thread *waits = thread->waits;
    leave_out_tracing(thread, &interval, since_ns);
    waits->unattributed->blocked_ns += interval.absent.blocked_ns;
    timeline_add_time(thread, &(struct timeline_times_row){.blocked_ns = interval.absent.blocked_ns},
                      since_ns, waits->meter.last.wall_ns);
    waits->unattributed->voluntary_switches += interval.switches.voluntary;
    if (interval.doubtful_ns) {
        waits->doubtful_ns += interval.doubtful_ns;
        waits->doubtful_switches.voluntary += interval.switches.voluntary;
        waits->doubtful_switches.involuntary += interval.switches.involuntary;
    }
    waits->preempted_ns += interval.absent.preempted_ns;
    if (!translation.distorts(thread)) {
        if (!waits->pending_preempted_ns)
            waits->pending_from_ns = since_ns;
        if (interval.absent.preempted_ns)
            waits->pending_until_ns = waits->meter.last.wall_ns;
        waits->pending_preempted_ns += interval.absent.preempted_ns;
        waits->pending_involuntary += interval.switches.involuntary;
    }
}

static void book_interval(struct thread *thread, struct switches switches)
{
    struct absence_meter *meter = &thread->waits->meter;
    uint64_t since_ns = meter->last.wall_ns;
    book_remainder(thread, absence_measure(meter, thread, switches), since_ns);
}

static void tell_parts(struct thread *thread, const struct waits_row *row, uint64_t blocked_ns,
                       uint64_t preempted_ns)
{
    struct waits_row added = {.code = row->code,
                              .path = row->path,
                              .activity = row->activity,
                              .blocked_ns = blocked_ns,
                              .preempted_ns = preempted_ns};
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->wait)
            (*part)->wait(thread, &added);
}

static void book_preemption(struct thread *thread, struct waits_row *row, uint64_t function)
{
    struct waits_thread *waits = thread->waits;
    struct timeline_times_row amounts = {.code = function,
                                         .path = row->path,
                                         .activity = row->activity,
                                         .preempted_ns = waits->pending_preempted_ns};
    timeline_add_time(thread, &amounts, waits->pending_from_ns, waits->pending_until_ns);
    tell_parts(thread, row, 0, waits->pending_preempted_ns);
    row->preempted_ns += waits->pending_preempted_ns;
    row->involuntary_switches += waits->pending_involuntary;
    waits->pending_preempted_ns = waits->pending_involuntary = 0;
}

/* Moves the blocked time of a call that lasted `call_ns` from `interval` to `row`. */
static void claim(struct thread *thread, struct interval *interval, uint64_t call_ns, struct waits_row *row)
{
    uint64_t blocked_ns = smaller(call_ns, interval->absent.blocked_ns);
    uint64_t earlier_ns = interval->absent.blocked_ns - blocked_ns;
    uint64_t switches = interval->switches.voluntary;
    if (switches == 1) {
        /* The call was the only time that the thread blocked, so the rest is preemption. */
        interval->absent.preempted_ns += interval->switches.involuntary ? earlier_ns : 0;
        earlier_ns = 0;
    } else if (earlier_ns > SHORTEST_WAIT_NS && !interval->doubtful_ns) {
        switches = 1;
    }
    tell_parts(thread, row, blocked_ns, 0);
    row->blocked_ns += blocked_ns;
    struct timeline_times_row amounts = {
        .code = row->code, .path = row->path, .activity = row->activity, .blocked_ns = blocked_ns};
    uint64_t until_ns = thread->waits->meter.last.wall_ns;
    timeline_add_time(thread, &amounts, excess(until_ns, call_ns), until_ns);
    row->voluntary_switches += switches;
    interval->absent.blocked_ns = earlier_ns;
    interval->doubtful_ns = smaller(interval->doubtful_ns, earlier_ns);
    interval->switches.voluntary -= switches;
}

/* `wait` has no function for a stay in the OpenMP runtime. */
static void end_call(const struct wait *wait, enum activity activity)
{
    struct thread *thread = wait->thread;
    struct absence_meter *meter = &thread->waits->meter;
    uint64_t ended_ns = clock_ns(), measured_since_ns = meter->last.wall_ns;
    struct switches switches = scheduler_switches();
    if (switches.voluntary == meter->last.switches.voluntary)
        return;
    uint64_t call_ns = smaller(excess(ended_ns, wait->since_ns), excess(ended_ns, measured_since_ns));
    struct interval interval = absence_measure(meter, thread, switches);
    if (wait->kind == WAIT_FOR_THREAD || thread->activity != ACTIVITY_WORK)
        leave_out_tracing(thread, &interval, wait->function ? wait->since_ns : measured_since_ns);
    /* A short call after a long absence did not cause that switch: something that is not wrapped did. */
    bool blocked_earlier = !interval.switches.involuntary && interval.switches.voluntary == 1 &&
                           interval.absent.blocked_ns > 2 * call_ns;
    if (!blocked_earlier)
        lockstep_note_waking(thread, meter->last.cpu_ns);
    if (interval.switches.voluntary && !blocked_earlier) {
        uint64_t path = wait->function ? paths_of_wrapped_call(thread) : paths_here(thread);
        uint64_t code = wait->function ? modules_code((uintptr_t)wait->function) : 0;
        claim(thread, &interval, call_ns,
              ROW(thread, waits, .code = code, .path = path, .activity = activity));
    }
    book_remainder(thread, interval, measured_since_ns);
}

static void end_call_held(const struct wait *wait, enum activity activity)
{
    uint64_t postponed = signals_postpone();
    thread_hold(wait->thread);
    struct waits_thread *waits = acquire(wait->thread);
    if (waits) {
        end_call(wait, activity);
        release(waits);
    }
    thread_release(wait->thread);
    signals_admit(postponed);
}

void waits_end_slowly(const struct wait *wait)
{
    /* The call may have forked, or outlasted the collector. */
    struct thread *thread = thread_self();
    if (thread && thread == wait->thread)
        end_call_held(wait, thread->activity);
}

void waits_leave_runtime(struct thread *thread, enum activity activity, uint64_t stay_ns)
{
    if (thread->busy)
        return;
    struct wait stay = {.thread = thread, .kind = WAIT_FOR_THREAD, .since_ns = excess(clock_ns(), stay_ns)};
    end_call_held(&stay, activity);
}

static bool is_in_runtime(const struct thread *thread)
{
    return thread->activity == ACTIVITY_OPENMP_WAIT || thread->activity == ACTIVITY_OPENMP_IDLE;
}

static void sample(struct thread *thread, const struct sample *sample)
{
    struct waits_thread *waits = acquire(thread);
    if (!waits)
        return;
    uintptr_t call = (uintptr_t)thread->open_wait, stack = sample->registers->general[REGISTER_SP];
    /* The thread has left the call by a longjmp. */
    if (call < stack)
        thread->open_wait = NULL;
    struct switches switches = scheduler_switches();
    bool has_blocked = switches.voluntary != waits->meter.last.switches.voluntary;
    /* A wait in a call is booked when the call ends. */
    if (!has_blocked || !(call - stack < CALL_FRAMES_BYTES || is_in_runtime(thread))) {
        book_interval(thread, switches);
        if (waits->pending_involuntary)
            book_preemption(
                thread,
                ROW(thread, waits, .code = sample->code, .path = sample->path, .activity = thread->activity),
                sample->function);
        if (waits->doubtful_ns > DOUBT_WORTH_ASKING_NS)
            absence_sharpen(&waits->meter, thread);
    }
    release(waits);
}

static void skip_sample(struct thread *thread)
{
    struct waits_thread *waits = acquire(thread);
    if (!waits)
        return;
    if (translation.distorts(thread))
        waits->traced_tick_ns = clock_ns();
    struct switches switches = scheduler_switches();
    if (switches.voluntary == waits->meter.last.switches.voluntary ||
        !(thread->open_wait || is_in_runtime(thread)))
        book_interval(thread, switches);
    release(waits);
}

/* Run-queue time that no preemption accounts for settles the doubtful part of what is unattributed. It also
 * holds the delay after every other wake-up, so it is divided by switches. */
static void settle_doubt(const struct thread *thread, struct waits_thread *waits)
{
    uint64_t queued_ns;
    if (waits->doubtful_ns < DOUBT_WORTH_ASKING_NS || !scheduler_queue_time(thread->tid, &queued_ns))
        return;
    const struct switches *doubtful = &waits->doubtful_switches;
    uint64_t switches = waits->meter.last.switches.voluntary + doubtful->involuntary;
    uint64_t each_ns = switches ? excess(queued_ns, waits->preempted_ns) / switches : 0;
    uint64_t preempted_ns =
        smaller(waits->doubtful_ns, each_ns * (doubtful->voluntary + doubtful->involuntary));
    waits->unattributed->blocked_ns -= preempted_ns;
    waits->unattributed->preempted_ns += preempted_ns;
    waits->preempted_ns += preempted_ns;
    waits->doubtful_ns = 0;
}

/* Copies the call that the thread is in. One that it has left by a longjmp may have been overwritten, and one
 * on a stack of the program's making may be gone. */
static bool find_open_call(const struct thread *thread, struct wait *wait)
{
    const struct wait *open = thread->open_wait;
    if ((uintptr_t)open < thread->stack_low || (uintptr_t)(open + 1) > thread->stack_high ||
        !kernel_can_read((uintptr_t)open))
        return false;
    *wait = *open;
    return wait->thread == thread &&
           (uintptr_t)open - wait->registers.general[REGISTER_SP] < CALL_FRAMES_BYTES;
}

bool waits_can_be_broken(const struct thread *thread)
{
    struct wait wait;
    return is_in_runtime(thread) || (find_open_call(thread, &wait) && wait.kind != WAIT_FOR_WORLD);
}

/* Moves the wait that the process's end cuts short from `interval` to its path: in a job that hangs, that is
 * the one that matters. */
static void claim_open_wait(struct thread *thread, struct interval *interval, uint64_t since_ns)
{
    struct wait wait;
    struct waits_row *row = NULL;
    if (find_open_call(thread, &wait)) {
        if (wait.kind == WAIT_FOR_THREAD)
            leave_out_tracing(thread, interval, wait.since_ns);
        since_ns = wait.since_ns;
        uint64_t path = thread_current ? paths_of_open_call(thread_current, thread, &wait.registers) : 0;
        row = ROW(thread, waits, .code = modules_code((uintptr_t)wait.function), .path = path,
                  .activity = thread->activity);
    } else if (is_in_runtime(thread)) {
        leave_out_tracing(thread, interval, since_ns);
        bool is_idle = thread->activity == ACTIVITY_OPENMP_IDLE;
        row = ROW(thread, waits, .path = is_idle ? 0 : thread->path_base, .activity = thread->activity);
    }
    if (!row)
        return;
    interval->switches.voluntary += !interval->switches.voluntary && interval->absent.blocked_ns;
    claim(thread, interval, excess(clock_ns(), since_ns), row);
}

static void flush_thread(struct thread *thread)
{
    struct waits_thread *waits = acquire(thread);
    if (!waits)
        return;
    uint64_t since_ns = waits->meter.last.wall_ns;
    bool is_own = thread == thread_current;
    struct interval interval = is_own ? absence_measure(&waits->meter, thread, scheduler_switches())
                                      : absence_measure_other(&waits->meter, thread);
    /* A thread that has been cancelled has lost the stack that its call was on. */
    if (!is_own || process_is_dying())
        claim_open_wait(thread, &interval, since_ns);
    book_remainder(thread, interval, since_ns);
    book_preemption(thread, waits->unattributed, 0);
    settle_doubt(thread, waits);
    release(waits);
}

static void start_thread(struct thread *thread)
{
    thread->open_wait = NULL;
    /* MPI's own threads sleep throughout, and would drown the program's waits. */
    if (!thread->waits && thread->row->role != ROLE_MPI_HELPER)
        thread->waits = memory_map(sizeof *thread->waits);
    if (!thread->waits)
        return;
    *thread->waits = (struct waits_thread){.unattributed = ROW(thread, waits, .code = 0)};
    absence_start(&thread->waits->meter, thread);
}

/* Its stack must outlast a flush from another thread, which reads it. */
static void end_thread(struct thread *thread)
{
    thread->open_wait = NULL;
    while (thread->waits && !acquire(thread) && thread->busy == 1)
        KERNEL(sched_yield);
    if (thread->waits) {
        absence_stop(&thread->waits->meter);
        release(thread->waits);
    }
}

static const struct collector_part waits_part = {.start_thread = start_thread,
                                                 .sample = sample,
                                                 .skip_sample = skip_sample,
                                                 .flush_thread = flush_thread,
                                                 .end_thread = end_thread};
REGISTER(collector_parts, waits_part);
