/* Starts the collector in a process, and anew in its forked children. */
#include "libcollect/base/cpus.h"
#include "libcollect/base/interpose.h"
#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/base/program.h"
#include "libcollect/lifecycle/company.h"
#include "libcollect/lifecycle/lifecycle.h"
#include "libcollect/lifecycle/rank.h"
#include "libcollect/lifecycle/thread_life.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/keeper_link.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"
#include "libcollect/state/warn.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

int __cxa_atexit(void (*function)(void *), void *argument, void *library);
int __cxa_at_quick_exit(void (*function)(void *), void *library);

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
    segment->pid = process_id = KERNEL(getpid);
    segment->mode = settings.mode;
    segment->checkpoint_ns = settings.checkpoint_ns;
    stpcpy(segment->folder, identity.folder);
    stpcpy(segment->program, program_path());
    memcpy(segment->arguments, identity.arguments, identity.argument_bytes);
    segment->argument_bytes = identity.argument_bytes;
    cpus_of_thread(0, segment->cpus, sizeof segment->cpus);
    rank_start(lineage);
    /* Last, or a delay in the calls above would pass for time that was not recorded. */
    segment->start_ns = clock_read_ns(CLOCK_REALTIME);
    segment->start_boot_ns = clock_read_ns(CLOCK_MONOTONIC);
    recording_start();
    return true;
}

/* Leaves the thread held. In a forked child, `forker` is its state from the parent. */
static struct thread *attach_main_thread(const struct thread *forker)
{
    struct thread *thread = thread_life_claim(ROLE_MAIN, 0);
    if (!thread)
        return NULL;
    uint64_t mask = kernel_block_signals();
    modules_publish(thread);
    kernel_set_signal_mask(mask);
    *process_active = true;
    if (forker)
        signals_inherit_stack(thread, forker);
    thread_life_attach(thread, forker && forker->number ? forker->stack_high - forker->stack_low : 0);
    return thread;
}

static void restart_in_child(void)
{
    struct thread *old = thread_current;
    if (!process_id || lifecycle_has_withdrawn())
        return;
    int saved_errno = errno;
    *process_active = false;
    process_forget_ending();
    process_id = KERNEL(getpid);
    thread_life_forget_all();
    rows_abandon();
    modules_restart();
    keeper_link_forget();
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
    lifecycle_end(ENDING_EXIT, 0);
}

static void end_by_signal(int number)
{
    lifecycle_end(ENDING_SIGNAL, number);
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
    keeper_link_prepare();

    volatile bool *active = memory_map(1);
    if (!active || !open_segment(lineage)) {
        warn_user("no shared memory is to be had; running without a profile");
        return;
    }
    if (!is_child && !keeper_link_start()) {
        process_id = 0;
        return;
    }
    /* A child made without fork() runs no fork handlers, but finds this page wiped. */
    KERNEL(madvise, active, 1, MADV_WIPEONFORK);
    process_active = active;
    pthread_atfork(NULL, NULL, restart_in_child);
    /* Registered before libc's own handler and for no library, this runs after all destructors. */
    __cxa_atexit(end_at_exit, NULL, NULL);
    __cxa_at_quick_exit(end_at_exit, NULL);
    signals_start(end_by_signal);
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->start_process)
            (*part)->start_process();
    struct thread *thread = attach_main_thread(NULL);
    if (thread)
        thread_release(thread);
}

void lifecycle_start(void)
{
    static _Atomic bool tried;
    if (tried || KERNEL(gettid) != KERNEL(getpid) || atomic_exchange(&tried, true))
        return;
    int saved_errno = errno;
    uint64_t floating_point = processor_hold_floating_point();
    start();
    processor_release_floating_point(floating_point);
    errno = saved_errno;
}

/* Starting leaves chains of return addresses where the program's frames will lie, and those would mislead the
 * search for the callers of code without unwind data. */
__attribute__((noinline)) static void wipe_used_stack(void)
{
    enum {
        USED_WORDS = 1536
    };
    volatile uintptr_t words[USED_WORDS];
    for (size_t i = 0; i < USED_WORDS; i++)
        words[i] = 0;
    (void)words;
}

/* libspot's other constructors have a priority, so that they come first and are not counted as the program's.
 */
__attribute__((constructor)) static void start_with_library(void)
{
    lifecycle_start();
    wipe_used_stack();
}
