#include "libcollect/state/process.h"

#include "libcollect/arch/registers.h"
#include "libcollect/base/cpus.h"
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/base/program.h"
#include "libcollect/lifecycle/company.h"
#include "libcollect/lifecycle/lineage.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/sampler/sampler.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/keeper_link.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"
#include "libcollect/state/warn.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SECOND_NS 1000000000ULL

/* These earn a file by computing for so long. A script's real work may well be the system's Python. */
#define CHILD_CPU_NS SECOND_NS
#define UTILITY_CPU_NS (SECOND_NS / 5)

/* How long a process waits for its file: a shared file system may stall, but a signal should act soon. */
#define EXIT_PATIENCE_NS (60 * SECOND_NS)
#define SIGNAL_PATIENCE_NS (3 * SECOND_NS)

int __cxa_atexit(void (*function)(void *), void *argument, void *library);
int __cxa_at_quick_exit(void (*function)(void *), void *library);

static const bool never_active = false;
const volatile bool *process_active = &never_active;

static volatile bool *active;
static pid_t own_pid;
static uint64_t start_cpu_ns; /* what the process had used before its last exec */
static uint64_t worthwhile_cpu_ns;
static _Atomic bool dying, has_withdrawn;
static _Atomic uint32_t ending_tid; /* the thread in process_end() */

/* What a forked child has in common with its parent. */
static struct {
    char folder[4096], arguments[16384];
    size_t argument_bytes;
} identity;

static void find_folder(void)
{
    const char *chosen = getenv("SPOT_DIR");
    char *end = identity.folder;
    if (!chosen || chosen[0] != '/') {
        long length = KERNEL(getcwd, end, sizeof identity.folder - 1);
        end = length > 0 ? end + length - 1 : stpcpy(end, ".");
        if (chosen && chosen[0])
            *end++ = '/';
    }
    if (chosen)
        memcpy(end, chosen, strnlen(chosen, identity.folder + sizeof identity.folder - 1 - end));
}

static bool open_segment(enum lineage lineage)
{
    if (!rows_create())
        return false;
    struct segment *segment = rows_segment();
    segment->pid = own_pid = KERNEL(getpid);
    segment->mode = settings.mode;
    segment->checkpoint_ns = settings.checkpoint_ns;
    segment->is_child = lineage != LINEAGE_PROGRAM;
    worthwhile_cpu_ns = lineage == LINEAGE_UTILITY ? UTILITY_CPU_NS : CHILD_CPU_NS;
    stpcpy(segment->folder, identity.folder);
    stpcpy(segment->program, program_path());
    memcpy(segment->arguments, identity.arguments, identity.argument_bytes);
    segment->argument_bytes = identity.argument_bytes;
    cpus_of_thread(0, segment->cpus, sizeof segment->cpus);
    start_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
    /* Last, or a delay in the calls above would pass for time that was not recorded. */
    segment->start_ns = clock_read_ns(CLOCK_REALTIME);
    segment->start_boot_ns = clock_read_ns(CLOCK_MONOTONIC);
    recording_start();
    return true;
}

/* Leaves the thread held. In a forked child, `forker` is its state from the parent. */
static struct thread *attach_main_thread(const struct thread *forker)
{
    struct thread *thread = thread_claim(ROLE_MAIN, 0);
    if (!thread)
        return NULL;
    uint64_t mask = kernel_block_signals();
    modules_publish(thread);
    kernel_set_signal_mask(mask);
    *active = true;
    if (forker)
        signals_inherit_stack(thread, forker);
    thread_attach(thread, forker && forker->number ? forker->stack_high - forker->stack_low : 0);
    return thread;
}

static void restart_in_child(void)
{
    struct thread *old = thread_current;
    if (!own_pid || has_withdrawn)
        return;
    int saved_errno = errno;
    *active = false;
    dying = false;
    own_pid = KERNEL(getpid);
    ending_tid = 0;
    thread_forget_all();
    rows_abandon();
    modules_restart();
    keeper_forget();
    warn_set_quiet(true);
    signals_restart(old);
    struct thread *thread = open_segment(LINEAGE_CHILD) && old ? attach_main_thread(old) : NULL;
    if (thread)
        thread_release(thread);
    else if (old)
        signals_remove_stack(old);
    errno = saved_errno;
}

static void end_at_exit(void *unused)
{
    (void)unused;
    process_end(ENDING_EXIT, 0);
}

static void start(void)
{
    company_start();
    interpose_start();
    program_find();
    if (lineage_is_launcher(program_path()) || company_is_valgrind())
        return;
    enum lineage lineage = lineage_of(program_path());
    bool is_child = lineage != LINEAGE_PROGRAM;
    warn_start();
    warn_set_quiet(is_child);
    settings_read();
    find_folder();
    identity.argument_bytes = program_read_arguments(identity.arguments, sizeof identity.arguments);
    clock_calibrate();
    memory_adopt(__ehdr_start, _end - __ehdr_start);
    memory_follow_limits();
    modules_start();
    company_examine();
    keeper_prepare();

    active = memory_map(1);
    if (!active || !open_segment(lineage)) {
        process_warn("no shared memory is to be had; running without a profile");
        return;
    }
    if (!is_child && !keeper_start()) {
        own_pid = 0;
        return;
    }
    /* A child made without fork() runs no fork handlers, but finds this page wiped. */
    KERNEL(madvise, active, 1, MADV_WIPEONFORK);
    process_active = active;
    pthread_atfork(NULL, NULL, restart_in_child);
    /* Registered before libc's own handler and for no library, this runs after all destructors. */
    __cxa_atexit(end_at_exit, NULL, NULL);
    __cxa_at_quick_exit(end_at_exit, NULL);
    signals_start();
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->start_process)
            (*part)->start_process();
    struct thread *thread = attach_main_thread(NULL);
    if (thread)
        thread_release(thread);
}

void process_start(void)
{
    static _Atomic bool tried;
    if (tried || KERNEL(gettid) != KERNEL(getpid) || atomic_exchange(&tried, true))
        return;
    int saved_errno = errno;
    uint64_t floating_point = registers_hold_floating_point();
    start();
    registers_release_floating_point(floating_point);
    errno = saved_errno;
}

/* libspot's other constructors have a priority, so that they come first and are not counted as the program's.
 */
__attribute__((constructor)) static void start_with_library(void)
{
    process_start();
}

bool process_is_self(void)
{
    return own_pid && own_pid == KERNEL(getpid);
}

void process_expect_mpi(enum mpi_sign sign)
{
    if (process_is_self() && rows_segment())
        rows_segment()->mpi_sign = sign;
}

void process_set_rank(int rank, int size)
{
    if (!*process_active)
        return;
    struct segment *segment = rows_segment();
    segment->rank = rank;
    segment->size = size;
    segment->uses_mpi = 1;
    if (size)
        warn_set_quiet(rank != 0);
    fingerprint_restart_schedule();
    if (!restraint_holds(NO_CHECKPOINTS))
        keeper_start();
}

static bool has_done_real_work(void)
{
    return rows_segment()->uses_mpi ||
           clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) - start_cpu_ns > worthwhile_cpu_ns;
}

static void wait_for_ending_thread(void)
{
    uint32_t tid;
    while ((tid = ending_tid) != 0 || dying)
        kernel_wait(&ending_tid, tid, SECOND_NS);
}

void process_tick(void)
{
    wait_for_ending_thread();
    uint64_t steady_until_ns;
    rows_segment()->recorded_ns = recording_clock(clock_ns(), &steady_until_ns);
    if (!keeper_was_started() && !restraint_holds(NO_CHECKPOINTS) &&
        (!rows_segment()->is_child || has_done_real_work()))
        keeper_start();
    keeper_report_failure();
}

bool process_is_dying(void)
{
    return dying;
}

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
            thread_flush(thread);
    if (thread_list())
        modules_publish(thread_current ? thread_current : thread_list());
    uint64_t steady_until_ns;
    segment->recorded_ns = recording_clock(clock_ns(), &steady_until_ns);
    segment->end_boot_ns = clock_read_ns(CLOCK_MONOTONIC);
    segment->unprofiled_ns = sampler_unprofiled_ns();
    segment->peak_memory_bytes = peak_memory_bytes();
    segment->signal = end->signal;
    segment->ending = end->ending;
    if (keeper_start())
        keeper_write(end->ending == ENDING_SIGNAL ? SIGNAL_PATIENCE_NS : EXIT_PATIENCE_NS);
}

/* Without spot the signal would have ended them by now, so they must do nothing more that shows. */
static void stop_other_threads(void)
{
    dying = true;
    FOR_EACH_THREAD (thread)
        if (thread->alive && thread != thread_current)
            KERNEL(tgkill, own_pid, thread->tid, TICK_SIGNAL);
}

void process_end(enum ending ending, int signal)
{
    if (!*process_active || !process_is_self())
        return;
    int saved_errno = errno;
    struct thread *thread = thread_current;
    if (thread)
        thread_hold(thread);
    uint64_t mask = kernel_block_signals();
    for (uint32_t none = 0; dying || !atomic_compare_exchange_strong(&ending_tid, &none, KERNEL(gettid));
         none = 0)
        wait_for_ending_thread();

    /* A program that only sets the stage for another and then execs it is a wrapper. */
    bool wants_file = has_done_real_work() || (!rows_segment()->is_child && ending != ENDING_EXEC);
    if (rows_segment()->ending == ENDING_ABORT) {
        /* The exit or signal by which MPI_Abort ends the process must not replace the profile that it left.
         */
    } else if (*active && wants_file) {
        if (ending == ENDING_SIGNAL)
            stop_other_threads();
        signals_run_on_own_stack(thread, write_last_profile, &(struct end){ending, signal});
    } else if (*active) {
        keeper_dismiss();
    }
    if (ending == ENDING_EXIT)
        *active = false;

    ending_tid = 0;
    kernel_wake(&ending_tid);
    kernel_set_signal_mask(mask);
    if (thread)
        thread_release(thread);
    errno = saved_errno;
}

void process_withdraw(const char *reason)
{
    if (!*process_active || !process_is_self())
        return;
    restraint_impose(NO_SIGNALS, reason);
    fingerprint_release_all();
    process_end(ENDING_EXIT, 0);
    bool is_alone = true;
    FOR_EACH_THREAD (thread) {
        if (thread->alive)
            sampler_stop(thread);
        is_alone &= thread == thread_current || !thread->claimed;
    }
    has_withdrawn = true;
    /* Other threads have spot's alternate stack, and may be asleep in translated code. */
    if (is_alone) {
        signals_stop();
        own_pid = 0;
    }
}

void process_continue(void)
{
    if (!*process_active || !process_is_self())
        return;
    rows_segment()->ending = ENDING_RUNNING;
    rows_segment()->end_boot_ns = 0;
}
