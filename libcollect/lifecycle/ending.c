/* The last profile of a process. */
#include "libcollect/base/kernel.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/lifecycle/rank.h"
#include "libcollect/lifecycle/thread_life.h"
#include "libcollect/sampler/sampler.h"
#include "libcollect/signals/signals.h"
#include "libcollect/signals/tick_timer.h"
#include "libcollect/state/keeper_link.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/rows.h"

#include <string.h>

/* How long a process waits for its file: a shared file system may stall, but a signal should act soon. */
#define EXIT_PATIENCE_NS (60 * SECOND_NS)
#define DYING_PATIENCE_NS (3 * SECOND_NS)

static _Atomic bool has_withdrawn;

static uint64_t peak_memory_bytes(void)
{
    /* getrusage() would include what the process was before its last exec. */
    static char status[4096];
    const char *line =
        kernel_read_file("/proc/self/status", status, sizeof status) > 0 ? strstr(status, "VmHWM:") : NULL;
    uint64_t kib = 0;
    for (; line && *line && *line != '\n'; line++)
        if (*line >= '0' && *line <= '9')
            kib = kib * 10 + (*line - '0');
    return kib * 1024;
}

struct end {
    enum ending ending;
    int signal;
};

static void write_last_profile(void *data)
{
    const struct end *end = data;
    struct segment *segment = rows_segment();
    FOR_EACH_THREAD (thread)
        if (thread->alive)
            thread_life_flush(thread);
    if (thread_list())
        modules_publish(thread_current ? thread_current : thread_list());
    uint64_t steady_until_ns;
    segment->recorded_ns = recording_clock(clock_ns(), &steady_until_ns);
    segment->end_boot_ns = clock_read_ns(CLOCK_MONOTONIC);
    segment->unprofiled_ns = sampler_unprofiled_ns();
    segment->peak_memory_bytes = peak_memory_bytes();
    segment->signal = end->signal;
    segment->ending = end->ending;
    if (keeper_link_start())
        keeper_link_write(end->ending == ENDING_SIGNAL ? DYING_PATIENCE_NS : EXIT_PATIENCE_NS);
}

/* Without spot the signal would have ended them by now, so they must do nothing more that shows. */
static void stop_other_threads(void)
{
    process_mark_dying();
    FOR_EACH_THREAD (thread)
        if (thread->alive && thread != thread_current)
            KERNEL(tgkill, process_id, thread->tid, TICK_SIGNAL);
}

void lifecycle_end(enum ending ending, int signal)
{
    if (!*process_active || !process_is_self())
        return;
    int saved_errno = errno;
    struct thread *thread = thread_current;
    if (thread)
        thread_hold(thread);
    uint64_t mask = kernel_block_signals();
    process_begin_ending();

    /* A program that only sets the stage for another and then execs it is a wrapper. */
    bool wants_file = rank_has_done_real_work() || (!rows_segment()->is_child && ending != ENDING_EXEC);
    if (rows_segment()->ending == ENDING_ABORT) {
        /* The exit or signal by which MPI_Abort ends the process must not replace the profile that it left.
         */
    } else if (*process_active && wants_file) {
        if (ending == ENDING_SIGNAL)
            stop_other_threads();
        signals_run_on_own_stack(thread, write_last_profile, &(struct end){ending, signal});
    } else if (*process_active) {
        keeper_link_dismiss();
    }
    if (ending == ENDING_EXIT)
        *process_active = false;

    process_finish_ending();
    kernel_set_signal_mask(mask);
    if (thread)
        thread_release(thread);
    errno = saved_errno;
}

void lifecycle_withdraw(const char *reason)
{
    if (!*process_active || !process_is_self())
        return;
    restraint_impose(NO_SIGNALS, reason);
    translation.release_all();
    lifecycle_end(ENDING_EXIT, 0);
    bool is_alone = true;
    FOR_EACH_THREAD (thread) {
        if (thread->alive)
            tick_timer_stop(thread);
        is_alone &= thread == thread_current || !thread->claimed;
    }
    has_withdrawn = true;
    /* Other threads have spot's alternate stack, and may be asleep in translated code. */
    if (is_alone) {
        signals_stop();
        process_id = 0;
    }
}

void lifecycle_continue(void)
{
    if (!*process_active || !process_is_self())
        return;
    rows_segment()->ending = ENDING_RUNNING;
    rows_segment()->end_boot_ns = 0;
}

bool lifecycle_has_withdrawn(void)
{
    return has_withdrawn;
}
