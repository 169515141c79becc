#include "wrappers/openmp/regions.h"

#include "libcollect/base/memory.h"
#include "libcollect/named_regions/named_regions.h"
#include "libcollect/paths/paths.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/rows.h"
#include "profile/tables/ids.h"

enum {
    /* Telling the opener how long the work before a barrier took costs a few cache misses. Below this it is
     * not worth that, and the opener's own work stands for the team's. */
    REPORTED_WORK_NS = 5000,

    /* Unwinding the stack takes a microsecond or two. A call is settled if it was too short to bear that, or
     * if it was brief and had the only path that its region has shown at this depth of the stack. After a run
     * of such calls, the path is checked only now and then. */
    SHORT_REGION_NS = 20000,
    BRIEF_REGION_NS = 200000,
    SETTLED_CALLS = 32,
    PATH_CHECK_NS = 1000000
};

static size_t slot_of(uint64_t key)
{
    return (key * 0x9e3779b97f4a7c15U >> 40) % TEAM_SLOTS;
}

static void find_path(struct thread *thread, struct team *team)
{
    uint64_t path = paths_here(thread);
    /* At random, so as not to fall into step with the callers. */
    team->next_check_ns = (int64_t)(id_mix(0, thread->openmp->now_ns) % (2 * PATH_CHECK_NS));
    if (team->path == path)
        return;
    team->has_many_paths = team->path != 0;
    team->path = path;
}

/* The check comes at a call's end, so that it meets each caller in proportion to its time. */
static void review_path(struct thread *thread, struct team *team, uint64_t call_ns)
{
    team->next_check_ns -= (int64_t)call_ns;
    if (team->settled_calls >= SETTLED_CALLS && team->next_check_ns < 0)
        find_path(thread, team);
    if (call_ns >= (team->has_many_paths ? SHORT_REGION_NS : BRIEF_REGION_NS))
        team->settled_calls = 0;
    else if (team->settled_calls < SETTLED_CALLS)
        team->settled_calls++;
}

static struct team *prepare_team(struct thread *thread, uintptr_t address, uintptr_t site, uintptr_t stack)
{
    struct openmp_thread *state = thread->openmp;
    struct team *team = &state->teams[state->frame - state->frames][slot_of(address + (stack << 8))];
    unsigned generation = atomic_load_explicit(&modules_generation, memory_order_relaxed);
    if (team->address != address || team->stack != stack || team->parent != state->frame->region ||
        team->generation != generation || team->opener != thread) {
        openmp_observed = true;
        team->address = address;
        team->stack = stack;
        team->generation = generation;
        team->settled_calls = 0;
        team->has_many_paths = false;
        team->opener = thread;
        team->region = openmp_code(address);
        team->caller = openmp_is_program(site) ? openmp_code(site) : 0;
        team->parent = state->frame->region;
        team->path = 0;
    }
    if (team->settled_calls < SETTLED_CALLS)
        find_path(thread, team);
    struct named_region *named_region = named_regions_innermost(thread);
    if (team->named_region != named_region)
        team->named_region = named_region;
    return team;
}

static void push_frame(struct thread *thread, struct team *team)
{
    struct openmp_thread *state = thread->openmp;
    struct cached_region *cached = &state->regions[slot_of(team->region + team->parent)];
    if (!cached->row || cached->region != team->region || cached->parent != team->parent) {
        cached->region = team->region;
        cached->parent = team->parent;
        cached->row = ROW(thread, openmp_regions, .region = team->region, .parent = team->parent);
        cached->end = ROW(thread, openmp_constructs, .region = team->region, .code = team->region,
                          .kind = CONSTRUCT_REGION_END);
    }
    struct region_part *frame = state->frame + 1;
    frame->team = team;
    frame->region = team->region;
    frame->row = cached->row;
    frame->end = cached->end;
    frame->size = frame->barriers = frame->closing_tasks = 0;
    frame->inside = frame->closing = frame->single = false;
    frame->barrier = frame->loop = NULL;
    frame->phase_ns = 0;
    state->frame = frame;
}

static void start_inside(const struct thread *thread, struct region_part *frame)
{
    frame->inside = true;
    frame->inside_ns = thread->openmp->now_ns;
    frame->work_ns = thread->openmp->work_ns;
    frame->mpi_ns = thread->row->activity_ns[ACTIVITY_MPI];
}

/* Brings the region's row up to the last move, and returns the work that this added. */
static uint64_t book_frame(const struct thread *thread, struct region_part *frame)
{
    const struct openmp_thread *state = thread->openmp;
    struct openmp_regions_row *row = frame->row;
    if (frame->size) {
        uint64_t time_ns = state->now_ns - frame->timed_ns;
        frame->timed_ns = state->now_ns;
        row->time_ns += time_ns;
        row->team_ns += time_ns * frame->size;
        if (frame->size == 1)
            row->alone_ns += time_ns;
    }
    if (!frame->inside)
        return 0;
    uint64_t work_ns = state->work_ns - frame->work_ns;
    row->inside_ns += state->now_ns - frame->inside_ns;
    row->work_ns += work_ns;
    row->mpi_ns += thread->row->activity_ns[ACTIVITY_MPI] - frame->mpi_ns;
    start_inside(thread, frame);
    return work_ns;
}

/* For a thread at a barrier. The runtime's own synchronisation then carries the figure to the opener. */
static void book_phase(const struct thread *thread, struct region_part *frame)
{
    if (frame->inside)
        frame->barrier->mpi_ns += thread->row->activity_ns[ACTIVITY_MPI] - frame->mpi_ns;
    uint64_t work_ns = book_frame(thread, frame);
    frame->barrier->work_ns += work_ns;
    frame->phase_ns += work_ns;
    if (frame->phase_ns < REPORTED_WORK_NS || frame->size)
        return;
    _Atomic uint64_t *longest_ns = &frame->team->longest_ns[frame->barriers % 2];
    uint64_t seen_ns = atomic_load_explicit(longest_ns, memory_order_relaxed);
    while (seen_ns < frame->phase_ns && !atomic_compare_exchange_weak(longest_ns, &seen_ns, frame->phase_ns))
        continue;
}

static void arrive(struct thread *thread, struct region_part *frame, struct openmp_constructs_row *barrier)
{
    openmp_count(&barrier->calls);
    frame->barrier = barrier;
    if (frame->single)
        barrier->single_ns += thread->openmp->work_ns - frame->single_work_ns;
    frame->single = false;
    book_phase(thread, frame);
}

static void depart(struct region_part *frame)
{
    if (frame->size) {
        _Atomic uint64_t *reported_ns = &frame->team->longest_ns[frame->barriers % 2];
        uint64_t longest_ns = atomic_load_explicit(reported_ns, memory_order_relaxed);
        if (longest_ns)
            atomic_store_explicit(reported_ns, 0, memory_order_relaxed);
        frame->barrier->longest_ns +=
            (longest_ns > frame->phase_ns ? longest_ns : frame->phase_ns) * frame->size;
        openmp_count(&frame->barrier->led);
    }
    frame->barrier = NULL;
    frame->barriers++;
    frame->phase_ns = 0;
}

struct team *regions_open(struct thread *thread, uintptr_t address, uintptr_t site, uintptr_t stack)
{
    struct openmp_thread *state = thread->openmp;
    if (state->frame == &state->frames[MAX_NESTING]) {
        static _Atomic bool noted;
        if (!atomic_exchange(&noted, true))
            openmp_note("Regions nested more than 32 deep count as part of the region around them.");
        return NULL;
    }
    struct team **teams = &state->teams[state->frame - state->frames];
    if (!*teams && !(*teams = memory_map(TEAM_SLOTS * sizeof **teams)))
        return NULL;
    struct time_account before = openmp_move(thread, ACTIVITY_OPENMP_WAIT);
    struct team *team = prepare_team(thread, address, site, stack);
    push_frame(thread, team);
    struct region_part *frame = state->frame;
    frame->opened_from = before;
    frame->opened_ns = frame->timed_ns = state->now_ns;
    frame->row->caller = team->caller;
    openmp_count(&frame->row->calls);
    return team;
}

void regions_close(struct thread *thread)
{
    struct openmp_thread *state = thread->openmp;
    struct region_part *frame = state->frame;
    if (!frame->team || frame->team->opener != thread)
        return;
    regions_end_body(thread);
    openmp_return(thread, frame->opened_from);
    book_frame(thread, frame);
    depart(frame);
    struct team *team = frame->team;
    /* Cancellation lets threads skip barriers, which can leave a report behind. */
    if (atomic_load_explicit(&team->longest_ns[frame->barriers % 2], memory_order_relaxed))
        team->longest_ns[frame->barriers % 2] = 0;
    review_path(thread, team, state->now_ns - frame->opened_ns);
    state->frame--;
}

static void join_team(struct thread *thread, struct team *team)
{
    /* All that a worker did before its first body was to wait for it. */
    thread->activity = ACTIVITY_OPENMP_IDLE;
    if (thread->row->role < ROLE_OPENMP)
        thread->row->role = ROLE_OPENMP;
    thread->path_base = team->path;
    thread->inherited_named_region = team->named_region;
    thread->openmp->frame = thread->openmp->frames;
    thread->openmp->suspended_count = 0;
    push_frame(thread, team);
}

void regions_begin_body(struct thread *thread, struct team *team, unsigned size)
{
    if (team->opener != thread)
        join_team(thread, team);
    struct region_part *frame = thread->openmp->frame;
    if (team->opener == thread) {
        frame->size = size;
        if (size > frame->row->threads && recording_now())
            frame->row->threads = size;
    }
    openmp_move(thread, ACTIVITY_WORK);
    openmp_count(&frame->row->entries);
    start_inside(thread, frame);
}

void regions_end_body(struct thread *thread)
{
    struct region_part *frame = thread->openmp->frame;
    if (!frame->team || frame->closing)
        return;
    openmp_move(thread, frame->size ? ACTIVITY_OPENMP_WAIT : ACTIVITY_OPENMP_IDLE);
    regions_end_loop(thread);
    arrive(thread, frame, frame->end);
    frame->inside = false;
    frame->closing = true;
}

struct time_account regions_begin_wait(struct thread *thread, enum construct_kind kind, uintptr_t address)
{
    struct time_account before = openmp_move(thread, ACTIVITY_OPENMP_WAIT);
    thread->openmp->row = openmp_construct(thread, kind, address);
    openmp_count(&thread->openmp->row->calls);
    return before;
}

/* Outside all regions, and in a region past MAX_NESTING, a barrier does not belong to the frame's team. */
static bool at_own_level(const struct openmp_thread *state)
{
    return state->frame->team && !state->unrecorded_depth;
}

struct time_account regions_begin_barrier(struct thread *thread, uintptr_t address)
{
    struct openmp_thread *state = thread->openmp;
    struct time_account before = openmp_move(thread, ACTIVITY_OPENMP_WAIT);
    regions_end_loop(thread);
    if (at_own_level(state) && !state->frame->barrier) {
        state->row = openmp_construct(thread, CONSTRUCT_BARRIER, address);
        arrive(thread, state->frame, state->row);
    }
    return before;
}

void regions_end_barrier(struct thread *thread, struct time_account before)
{
    struct openmp_thread *state = thread->openmp;
    if (at_own_level(state) && state->frame->barrier && !state->frame->closing)
        depart(state->frame);
    openmp_return(thread, before);
}

void regions_begin_loop(struct thread *thread, enum construct_kind kind, uintptr_t address)
{
    regions_end_loop(thread);
    struct region_part *frame = thread->openmp->frame;
    frame->loop = openmp_construct(thread, kind, address);
    frame->loop_work_ns = thread->openmp->work_ns;
    openmp_count(&frame->loop->calls);
}

void regions_end_loop(struct thread *thread)
{
    struct region_part *frame = thread->openmp->frame;
    if (frame->loop)
        frame->loop->work_ns += thread->openmp->work_ns - frame->loop_work_ns;
    frame->loop = NULL;
}

void regions_win_single(struct thread *thread)
{
    struct region_part *frame = thread->openmp->frame;
    if (!frame->single)
        frame->single_work_ns = thread->openmp->work_ns;
    frame->single = true;
}

struct time_account regions_begin_task(struct thread *thread, uintptr_t address)
{
    struct openmp_thread *state = thread->openmp;
    struct openmp_constructs_row *row = openmp_construct(thread, CONSTRUCT_TASK, address);
    struct time_account before = openmp_move(thread, ACTIVITY_WORK);
    state->row = row;
    openmp_count(&row->calls);
    struct region_part *frame = state->frame;
    if (frame->closing && frame->closing_tasks++ == 0)
        start_inside(thread, frame);
    return before;
}

void regions_end_task(struct thread *thread, struct time_account before)
{
    openmp_return(thread, before);
    struct region_part *frame = thread->openmp->frame;
    if (frame->barrier)
        book_phase(thread, frame);
    if (frame->closing && --frame->closing_tasks == 0)
        frame->inside = false;
}

void regions_book_open(struct thread *thread)
{
    struct openmp_thread *state = thread->openmp;
    if (state->frame == state->frames)
        return;
    thread_hold(thread);
    openmp_mark(thread);
    for (struct region_part *frame = state->frame; frame != state->frames; frame--)
        book_frame(thread, frame);
    thread_release(thread);
}
