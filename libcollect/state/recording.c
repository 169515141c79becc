#include "libcollect/state/recording.h"

#include "libcollect/base/kernel.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"

#include <sys/param.h>

#define NEVER UINT64_MAX
#define PAUSED_BIT (1ULL << 63)

/* The clock is looked at again after this long. So much of each suspension counts as recorded time. */
#define HORIZON_NS 6000000

/* On a crowded node a thread can go unseen for this long while the keeper waits for a CPU too. */
#define SHORTEST_SUSPENSION_NS 50000000

_Atomic unsigned recording_pauses;

/* While recording, the raw time that has not been recorded; while paused, the recorded time with PAUSED_BIT.
 */
static _Atomic uint64_t clock_state;
static _Atomic uint64_t start_raw_ns = NEVER, stop_raw_ns = NEVER;
static _Atomic bool changing;

/* Like clock_state, for the CPU time of the process. */
static uint64_t cpu_state, start_cpu_ns;

/* No thread has used a later raw time than the first without asking. The second is when a suspension last
 * ended. */
static _Atomic uint64_t horizon_raw_ns, resumed_raw_ns;

static _Atomic uint64_t gap_from_raw_ns, gap_until_raw_ns;

static uint64_t recorded_at(uint64_t state, uint64_t raw_ns)
{
    if (state & PAUSED_BIT)
        return state & ~PAUSED_BIT;
    return raw_ns > state ? raw_ns - state : 0;
}

static uint64_t next_state(uint64_t state, bool is_paused, uint64_t raw_ns)
{
    return is_paused ? recorded_at(state, raw_ns) | PAUSED_BIT : raw_ns - recorded_at(state, raw_ns);
}

static void set_pauses(unsigned pauses, uint64_t raw_ns)
{
    uint64_t recorded_ns = recorded_at(clock_state, raw_ns);
    if (pauses && !(clock_state & PAUSED_BIT)) {
        gap_from_raw_ns = raw_ns;
        gap_until_raw_ns = NEVER;
    } else if (!pauses && clock_state & PAUSED_BIT) {
        gap_until_raw_ns = raw_ns;
    }
    clock_state = next_state(clock_state, pauses, raw_ns);
    cpu_state = next_state(cpu_state, pauses, clock_read_ns(CLOCK_PROCESS_CPUTIME_ID));
    recording_pauses = pauses;
    /* SPOT_DURATION counts from the moment that recording first begins. */
    if (pauses & PAUSED_BEFORE_FUNCTION)
        stop_raw_ns = NEVER;
    else if (!pauses && settings.duration_ns && stop_raw_ns == NEVER)
        stop_raw_ns = raw_ns + settings.duration_ns;
    rows_segment()->recorded_ns = recorded_ns;
    uint64_t elapsed_ns = clock_read_ns(CLOCK_MONOTONIC) - rows_segment()->start_boot_ns;
    rows_segment()->unrecorded_ns = elapsed_ns > recorded_ns ? elapsed_ns - recorded_ns : 0;
    rows_segment()->recording = !pauses;
    thread_invalidate_clocks();
}

/* How long the process has been suspended since any of its threads was last seen to run. */
static uint64_t find_suspension(uint64_t raw_ns)
{
    uint64_t horizon_ns = horizon_raw_ns;
    if (raw_ns < horizon_ns + SHORTEST_SUSPENSION_NS || !rows_segment())
        return 0;
    uint64_t unseen_ns = raw_ns - horizon_ns, now_ns = clock_read_ns(CLOCK_MONOTONIC);
    return MIN(stops_since(&rows_segment()->stops, now_ns - unseen_ns, now_ns), unseen_ns);
}

/* Threads read the clock meanwhile: see recording_clock() for the order. */
static void leave_out_suspension(uint64_t raw_ns)
{
    uint64_t suspended_ns = find_suspension(raw_ns);
    if (suspended_ns) {
        resumed_raw_ns = raw_ns;
        if (!(clock_state & PAUSED_BIT)) {
            clock_state += suspended_ns;
            gap_from_raw_ns = raw_ns - suspended_ns;
            gap_until_raw_ns = raw_ns;
        }
        start_raw_ns += start_raw_ns == NEVER ? 0 : suspended_ns;
        stop_raw_ns += stop_raw_ns == NEVER ? 0 : suspended_ns;
        rows_segment()->recorded_ns = recorded_at(clock_state, raw_ns);
        rows_segment()->unrecorded_ns += suspended_ns;
        rows_segment()->suspended_ns += suspended_ns;
    }
    horizon_raw_ns = raw_ns + HORIZON_NS;
}

static void change(unsigned add, unsigned remove)
{
    uint64_t mask = kernel_block_signals();
    kernel_lock(&changing);
    uint64_t raw_ns = clock_ns();
    leave_out_suspension(raw_ns);
    if (raw_ns >= start_raw_ns)
        set_pauses(recording_pauses & ~PAUSED_BEFORE_START, atomic_exchange(&start_raw_ns, NEVER));
    if (raw_ns >= stop_raw_ns)
        set_pauses(recording_pauses | PAUSED_AFTER_DURATION, atomic_exchange(&stop_raw_ns, NEVER));
    if (add || remove)
        set_pauses((recording_pauses | add) & ~remove, raw_ns);
    kernel_unlock(&changing);
    kernel_set_signal_mask(mask);
}

/* The hold takes the calling thread out of translated code, and back into it if recording goes on. */
static void change_from_thread(unsigned add, unsigned remove)
{
    struct thread *thread = thread_self();
    if (thread)
        thread_hold(thread);
    if (rows_segment())
        change(add, remove);
    if (thread)
        thread_release(thread);
}

void recording_pause(enum pause_reason reason)
{
    change_from_thread(reason, 0);
}

void recording_resume(enum pause_reason reason)
{
    change_from_thread(0, reason);
}

void recording_start(void)
{
    static bool started;
    uint64_t raw_ns = clock_ns();
    unsigned pauses = recording_pauses;
    if (!started) {
        pauses |= (settings.paused ? PAUSED_BY_PROGRAM : 0) | (settings.start_ns ? PAUSED_BEFORE_START : 0);
        start_raw_ns = settings.start_ns ? raw_ns + settings.start_ns : NEVER;
    }
    started = true;
    changing = false;
    clock_state = cpu_state = PAUSED_BIT;
    gap_from_raw_ns = 0;
    gap_until_raw_ns = NEVER;
    start_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    horizon_raw_ns = raw_ns + HORIZON_NS;
    set_pauses(pauses, raw_ns);
}

struct recording_gap recording_last_gap(void)
{
    return (struct recording_gap){gap_from_raw_ns, gap_until_raw_ns};
}

uint64_t recording_cpu_ns(uint64_t *all_ns)
{
    uint64_t cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    *all_ns = cpu_ns - start_cpu_ns;
    return recorded_at(cpu_state, cpu_ns);
}

static void catch_up(uint64_t raw_ns)
{
    uint64_t horizon_ns = horizon_raw_ns;
    if (raw_ns >= start_raw_ns || raw_ns >= stop_raw_ns || find_suspension(raw_ns))
        change(0, 0);
    else if (raw_ns + HORIZON_NS / 2 > horizon_ns)
        atomic_compare_exchange_strong(&horizon_raw_ns, &horizon_ns, raw_ns + HORIZON_NS);
}

uint64_t recording_clock(uint64_t raw_ns, uint64_t *steady_until_ns)
{
    catch_up(raw_ns);
    uint64_t horizon_ns = horizon_raw_ns, stop_ns = stop_raw_ns, state = clock_state;
    uint64_t resumed_ns = resumed_raw_ns;
    *steady_until_ns = state & PAUSED_BIT ? 0 : MIN(stop_ns, horizon_ns);
    if (raw_ns >= resumed_ns)
        return recorded_at(state, raw_ns);
    /* The caller read its time before a suspension was left out, and the state may be from after that. */
    *steady_until_ns = 0;
    uint64_t ignored_ns;
    return recording_clock(MAX(clock_ns(), resumed_ns), &ignored_ns);
}
