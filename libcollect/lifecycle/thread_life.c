#include "libcollect/lifecycle/thread_life.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/sampler/sampler.h"
#include "libcollect/signals/signals.h"
#include "libcollect/signals/tick_timer.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/rows.h"

#include <pthread.h>
#include <string.h>
#include <sys/resource.h>

/* Threads that run at once, or that differ in their start function. */
#define MAX_THREAD_STATES 2048
#define LARGEST_STACK_BYTES (64ULL << 30)

/* glibc keeps a thread's descriptor at the top of its stack, in less than this. */
#define DESCRIPTOR_BYTES 4096

extern void *__libc_stack_end;

static _Atomic uint32_t thread_count;
static pthread_key_t end_key;
static bool has_end_key;

static struct thread *reclaim(enum thread_role role, uintptr_t start_function)
{
    struct thread *oldest = NULL;
    FOR_EACH_THREAD (thread) {
        bool alike = thread->start_function == start_function &&
                     (thread->row->role == ROLE_MPI_HELPER) == (role == ROLE_MPI_HELPER);
        if (alike && !thread->claimed && thread->number != 0)
            oldest = thread;
    }
    return oldest && !atomic_exchange(&oldest->claimed, true) ? oldest : NULL;
}

struct thread *thread_life_claim(enum thread_role role, uintptr_t start_function)
{
    struct thread *thread = reclaim(role, start_function);
    if (thread)
        return thread;
    bool has_room =
        thread_count < MAX_THREAD_STATES && (role == ROLE_MAIN || memory_has_room_for(thread_count + 1));
    if (!has_room || !(thread = memory_map(sizeof *thread)))
        return NULL;
    if (!signals_create_stack(thread)) {
        memory_unmap(thread, sizeof *thread);
        return NULL;
    }
    thread->claimed = true;
    thread->number = thread_count++;
    thread->start_function = start_function;
    thread->row = ROW(thread, threads);
    thread->row->role = role;
    thread_list_add(thread);
    return thread;
}

static void find_stack(struct thread *thread, size_t stack_bytes)
{
    if (stack_bytes) {
        thread->stack_high = (uintptr_t)pthread_self();
        thread->stack_low = thread->stack_high - stack_bytes + DESCRIPTOR_BYTES;
        return;
    }
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    KERNEL(prlimit64, 0, RLIMIT_STACK, 0, &limit);
    thread->stack_high = ((uintptr_t)__libc_stack_end | (kernel_page_bytes() - 1)) + 1;
    thread->stack_low =
        thread->stack_high - (limit.rlim_cur < LARGEST_STACK_BYTES ? limit.rlim_cur : LARGEST_STACK_BYTES);
}

void thread_life_flush(struct thread *thread)
{
    sampler_flush(thread);
    thread_book_activity(thread);
    thread_note_binding(thread);
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->flush_thread)
            (*part)->flush_thread(thread);
}

static void end_parts(void *state)
{
    struct thread *thread = state;
    thread_life_flush(thread);
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->end_thread)
            (*part)->end_thread(thread);
    modules_publish(thread);
}

static void detach(void *state)
{
    struct thread *thread = thread_self();
    if (thread != state)
        return;
    /* The destructors of later keys are the program's work too, so this waits for their next round. */
    static __thread bool has_waited;
    if (!has_waited) {
        has_waited = true;
        pthread_setspecific(end_key, thread);
        return;
    }
    thread_hold(thread);
    uint64_t mask = kernel_block_signals();
    tick_timer_stop(thread);
    signals_run_on_own_stack(thread, end_parts, thread);
    signals_remove_stack(thread);
    thread_current = NULL;
    thread->alive = false;
    thread_unclaim(thread);
    kernel_set_signal_mask(mask);
}

void thread_life_attach(struct thread *thread, size_t stack_bytes)
{
    uint64_t floating_point = processor_hold_floating_point();
    thread->busy = 1;
    thread->in_window = thread->is_spawning = false;
    thread->path_base = 0;
    thread->suspension_mask = NULL;
    thread->tid = KERNEL(gettid);
    thread->row->lives++;
    thread->row->start = thread->start_function ? modules_code(thread->start_function) : 0;
    find_stack(thread, stack_bytes);
    thread_note_binding(thread);
    thread_start_clock(thread);
    signals_install_stack(thread);
    if (!has_end_key)
        has_end_key = pthread_key_create(&end_key, detach) == 0;
    if (has_end_key)
        pthread_setspecific(end_key, thread);
    thread_current = thread;
    FOR_EACH_REGISTERED (collector_parts, part)
        if ((*part)->start_thread)
            (*part)->start_thread(thread);
    signals_unblock_tick(thread);
    sampler_start(thread);
    thread->alive = true;
    processor_release_floating_point(floating_point);
}

void thread_life_forget_all(void)
{
    /* A wrapper further up the stack may still use the forking thread's old state. */
    struct thread *old = thread_current;
    if (old) {
        memset(old->tables, 0, sizeof old->tables);
        old->in_window = false;
    }
    /* Without a limit, what the parent's threads have mapped costs the child nothing. */
    if (memory_share_bytes != SIZE_MAX)
        translation.abandon_all();
    thread_current = NULL;
    thread_list_clear();
    thread_count = 0;
    thread_reset_clocks();
}
