/* LLVM's and Intel's runtimes, through the OpenMP tool interface. */
#include "wrappers/openmp/ompt.h"

#include "libcollect/base/memory.h"
#include "wrappers/openmp/regions.h"

/* OpenMP 5.1 added these kinds; runtimes send them whatever header spot was built with. */
enum {
    SYNC_BARRIER_IMPLICIT = 2,
    SYNC_BARRIER_IMPLICIT_PARALLEL = 9,
    SYNC_BARRIER_TEAMS = 10,
    WORK_LOOP_STATIC = 10,
    WORK_LOOP_OTHER = 13,
    TASK_TASKWAIT = 0x10, /* a wait for dependences, reported as a task that is created and completes */
    TASKWAIT_COMPLETE = 8
};

/* A task's data holds the site that created it and this bit, so that an untied task counts once. */
#define TASK_STARTED (UINT64_C(1) << 63)

/* Stands for a region past MAX_NESTING in the runtime's data. */
static struct team too_deep;

/* For a call through a GOMP_* wrapper the runtime names the wrapper, or nothing. */
static uintptr_t site_of(const struct thread *thread, const void *return_address)
{
    uintptr_t site = return_address ? (uintptr_t)return_address - 1 : 0;
    uintptr_t forwarded = thread->openmp->forwarded_site;
    return forwarded && !openmp_is_program(site) ? forwarded : site;
}

static void suspend(struct openmp_thread *state, struct time_account place, const void *task)
{
    unsigned capacity = memory_share_bytes == SIZE_MAX ? MAX_SUSPENDED : MAX_SUSPENDED_UNDER_LIMIT;
    if (!state->suspended && !state->suspended_count &&
        (state->suspended = memory_map(capacity * sizeof *state->suspended)))
        state->suspended_capacity = capacity;
    if (state->suspended && state->suspended_count < state->suspended_capacity)
        state->suspended[state->suspended_count] = (struct suspended){place, task};
    state->suspended_count++;
}

/* Past the stack's end, and after a fork, the thread simply goes back to work. */
static struct time_account resume(struct openmp_thread *state)
{
    if (state->suspended_count && --state->suspended_count < state->suspended_capacity)
        return state->suspended[state->suspended_count].place;
    return (struct time_account){.activity = ACTIVITY_WORK};
}

static void on_parallel_begin(ompt_data_t *task, const ompt_frame_t *task_frame, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *return_address)
{
    (void)task, (void)task_frame, (void)requested;
    struct thread *thread = openmp_self();
    parallel->ptr = NULL;
    if (!thread || flags & ompt_parallel_league)
        return;
    uintptr_t site = site_of(thread, return_address);
    /* The runtime opens a region of its own inside each team of a league. */
    if (!site)
        return;
    struct team *team = regions_open(thread, site, site, (uintptr_t)__builtin_frame_address(0));
    if (team && team->data != return_address)
        team->data = (void *)return_address;
    if (!team)
        thread->openmp->unrecorded_depth++;
    parallel->ptr = team ? team : &too_deep;
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *task, int flags, const void *return_address)
{
    (void)task, (void)flags, (void)return_address;
    struct thread *thread = openmp_self();
    if (!thread || !parallel->ptr)
        return;
    if (thread->openmp->unrecorded_depth)
        thread->openmp->unrecorded_depth--;
    else
        regions_close(thread);
}

/* A worker's end is reported only when its next region starts, so the closing barrier ends its body. */
static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                             unsigned size, unsigned index, int flags)
{
    (void)task, (void)index;
    if (endpoint != ompt_scope_begin || flags & ompt_task_initial || !parallel)
        return;
    struct thread *thread = openmp_self();
    if (thread && parallel->ptr && parallel->ptr != &too_deep)
        regions_begin_body(thread, parallel->ptr, size);
}

/* Before OpenMP 5.1 all implicit barriers are of one kind. The closing one has the region's return address in
 * the opener, and none in the workers. */
static bool closes_region(const struct region_part *frame, int kind, const void *return_address)
{
    if (kind != SYNC_BARRIER_IMPLICIT || !frame->team)
        return kind == SYNC_BARRIER_IMPLICIT_PARALLEL;
    return !return_address || (frame->size && return_address == frame->team->data);
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *return_address)
{
    (void)parallel, (void)task;
    struct thread *thread = openmp_self();
    if (!thread || kind == ompt_sync_region_reduction || (int)kind == SYNC_BARRIER_TEAMS)
        return;
    struct openmp_thread *state = thread->openmp;
    bool begins = endpoint == ompt_scope_begin;
    if (kind == ompt_sync_region_taskwait || kind == ompt_sync_region_taskgroup) {
        if (begins)
            suspend(state, regions_begin_wait(thread, CONSTRUCT_TASKWAIT, site_of(thread, return_address)),
                    NULL);
        else
            openmp_return(thread, resume(state));
    } else if (state->unrecorded_depth || (state->frame->closing && !state->frame->closing_tasks)) {
        return;
    } else if (!begins) {
        regions_end_barrier(thread, resume(state));
    } else if (state->frame->team && closes_region(state->frame, kind, return_address)) {
        regions_end_body(thread);
    } else {
        suspend(state, regions_begin_barrier(thread, site_of(thread, return_address)), NULL);
    }
}

static void on_single(struct thread *thread, bool won, uintptr_t site)
{
    openmp_count(&openmp_construct(thread, CONSTRUCT_SINGLE, site)->calls);
    if (!won)
        return;
    openmp_mark(thread);
    regions_win_single(thread);
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *return_address)
{
    (void)parallel, (void)task, (void)count;
    struct thread *thread = openmp_self();
    if (!thread)
        return;
    bool begins = endpoint == ompt_scope_begin;
    bool is_loop = kind == ompt_work_loop || ((int)kind >= WORK_LOOP_STATIC && (int)kind <= WORK_LOOP_OTHER);
    if (is_loop || kind == ompt_work_sections) {
        openmp_mark(thread);
        if (begins)
            regions_begin_loop(thread, is_loop ? CONSTRUCT_LOOP : CONSTRUCT_SECTIONS,
                               site_of(thread, return_address));
        else
            regions_end_loop(thread);
    } else if (begins && (kind == ompt_work_single_executor || kind == ompt_work_single_other)) {
        on_single(thread, kind == ompt_work_single_executor, site_of(thread, return_address));
    }
}

/* The wrappers of omp_set_lock time the program's own locks. */
static enum construct_kind construct_of(ompt_mutex_t kind)
{
    switch (kind) {
    case ompt_mutex_critical:
        return CONSTRUCT_CRITICAL;
    case ompt_mutex_atomic:
        return CONSTRUCT_ATOMIC;
    case ompt_mutex_ordered:
        return CONSTRUCT_ORDERED;
    default:
        return CONSTRUCT_OTHER;
    }
}

static void on_mutex_acquire(ompt_mutex_t kind, unsigned hint, unsigned implementation, ompt_wait_id_t id,
                             const void *return_address)
{
    (void)hint, (void)implementation, (void)id;
    struct thread *thread = construct_of(kind) == CONSTRUCT_OTHER ? NULL : openmp_self();
    if (thread)
        suspend(thread->openmp,
                regions_begin_wait(thread, construct_of(kind), site_of(thread, return_address)), NULL);
}

static void on_mutex_acquired(ompt_mutex_t kind, ompt_wait_id_t id, const void *return_address)
{
    (void)id, (void)return_address;
    struct thread *thread = construct_of(kind) == CONSTRUCT_OTHER ? NULL : openmp_self();
    if (thread)
        openmp_return(thread, resume(thread->openmp));
}

static void on_task_create(ompt_data_t *parent, const ompt_frame_t *parent_frame, ompt_data_t *task,
                           int flags, int has_dependences, const void *return_address)
{
    (void)parent, (void)parent_frame, (void)has_dependences;
    struct thread *thread = openmp_self();
    if (thread && flags & TASK_TASKWAIT)
        suspend(thread->openmp,
                regions_begin_wait(thread, CONSTRUCT_TASKWAIT, site_of(thread, return_address)), NULL);
    else if (thread && flags & ompt_task_explicit)
        task->value = site_of(thread, return_address);
}

/* Tasks nest on a thread's stack, and so do the parts of untied ones: a switch either starts one or goes back
 * to the task below. Anything else, such as a detached task being fulfilled, runs nothing. */
static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    struct thread *thread = openmp_self();
    if (thread && (int)status == TASKWAIT_COMPLETE)
        return openmp_return(thread, resume(thread->openmp));
    if (!thread || !next)
        return;
    struct openmp_thread *state = thread->openmp;
    unsigned count = state->suspended_count;
    bool starts = status == ompt_task_switch || status == ompt_task_yield;
    bool returns =
        count > state->suspended_capacity ? !starts : count && state->suspended[count - 1].task == next;
    if (returns) {
        regions_end_task(thread, resume(state));
    } else if (starts) {
        suspend(state, regions_begin_task(thread, next->value & ~TASK_STARTED), prior);
        if (next->value & TASK_STARTED)
            state->row->calls -= recording_now();
        next->value |= TASK_STARTED;
    }
}

bool ompt_listen(ompt_function_lookup_t lookup)
{
    static const struct {
        ompt_callbacks_t event;
        ompt_callback_t callback;
    } callbacks[] = {
        {ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin},
        {ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end},
        {ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task},
        {ompt_callback_sync_region_wait, (ompt_callback_t)on_wait},
        {ompt_callback_work, (ompt_callback_t)on_work},
        {ompt_callback_mutex_acquire, (ompt_callback_t)on_mutex_acquire},
        {ompt_callback_mutex_acquired, (ompt_callback_t)on_mutex_acquired},
        {ompt_callback_task_create, (ompt_callback_t)on_task_create},
        {ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule},
    };
    ompt_set_callback_t set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
    bool complete = set_callback != NULL;
    for (size_t i = 0; complete && i < sizeof callbacks / sizeof *callbacks; i++)
        complete = set_callback(callbacks[i].event, callbacks[i].callback) >= ompt_set_sometimes;
    return complete;
}
