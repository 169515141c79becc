/* Beginning and ending a known region calls nothing in libc and does not hold the thread, so in a window it
 * stays in translated code. */
#include "libcollect/named_regions/named_regions.h"

#include "libcollect/base/memory.h"
#include "libcollect/named_regions/region_names.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"

/* More than a tree is deep, since regions without a row of their own must still be matched with their ends.
 */
#define MAX_OPEN_REGIONS (2 * MAX_NAMED_REGION_DEPTH)
#define KNOWN_REGIONS 256

/* Of all threads together, so that thousands of regions in hundreds of threads still make a small file. */
#define MAX_TIME_ROWS 65536

struct known_region {
    uint64_t id; /* that it has if there is room for it */
    struct named_region *region;
    struct named_region_times_row *row;
};

struct open_region {
    uint64_t name_hash;
    struct named_region *region;
    struct named_region_times_row *row;
    uint64_t calls; /* more than one where it has begun again directly inside itself */
    enum named_region_kind kind;
};

struct named_regions_thread {
    volatile uintptr_t changing_frame; /* of the call that is changing all this; else 0 */
    unsigned depth;
    uint64_t unseen_depth; /* open beyond MAX_OPEN_REGIONS */
    struct booked_times {
        uint64_t wall_ns, mpi_ns, traced_ns;
    } booked;
    struct known_region known[KNOWN_REGIONS]; /* direct-mapped */
    struct open_region open[MAX_OPEN_REGIONS];
};

static _Atomic unsigned time_rows;

static inline struct region_name read_name(enum named_region_kind kind, const char *text, size_t most_bytes)
{
    struct region_name name = {kind, text ? text : "", 0, kind};
    uint64_t word = 0;
    while (name.length < most_bytes && name.text[name.length]) {
        word = word << 8 | (unsigned char)name.text[name.length];
        if (++name.length % sizeof word == 0)
            name.hash = id_mix(name.hash, word);
    }
    name.hash = id_mix(name.hash + name.length * 4, word);
    return name;
}

/* At the process's end, the state may be that of another thread which still runs. */
static inline struct open_region *innermost_of(struct named_regions_thread *state)
{
    unsigned depth = state ? __atomic_load_n(&state->depth, __ATOMIC_RELAXED) : 0;
    return depth ? &state->open[depth - 1] : NULL;
}

static inline uint64_t advance(uint64_t *booked_ns, uint64_t ns)
{
    uint64_t step_ns = ns > *booked_ns ? ns - *booked_ns : 0;
    *booked_ns += step_ns;
    return step_ns;
}

/* Gives the time since the last call to the innermost region. */
static inline void book_time(struct thread *thread, struct named_regions_thread *state)
{
    uint64_t now_ns = thread_now(thread);
    uint64_t all_mpi_ns = thread->row->activity_ns[ACTIVITY_MPI] +
                          thread->row->activity_ns[ACTIVITY_MPI_SETUP] + thread->stopped_in_mpi_ns;
    if (thread_is_timed_in_mpi(thread) && now_ns > thread->activity_since_ns)
        all_mpi_ns += now_ns - thread->activity_since_ns;
    uint64_t wall_ns = advance(&state->booked.wall_ns, now_ns + thread->stopped_ns),
             mpi_ns = advance(&state->booked.mpi_ns, all_mpi_ns),
             traced_ns = advance(&state->booked.traced_ns, thread->stopped_ns - thread->stopped_in_mpi_ns);
    const struct open_region *open = innermost_of(state);
    if (!open)
        return;
    open->row->running_since_ns = 0;
    open->row->self_ns += wall_ns;
    open->row->mpi_ns += mpi_ns;
    open->row->traced_ns += traced_ns;
}

/* Lets the keeper add the time of a thread that sleeps through a checkpoint or a kill. */
static inline void mark_running(struct named_regions_thread *state)
{
    const struct open_region *open = innermost_of(state);
    if (open)
        open->row->running_since_ns = state->booked.wall_ns ? state->booked.wall_ns : 1;
}

static inline bool is_on_stack(const struct thread *thread, uintptr_t frame)
{
    return frame >= thread->stack_low && frame < thread->stack_high;
}

/* A handler runs below the change's frame, or on another stack. One that has jumped out does neither. */
static inline bool interrupts_change(const struct thread *thread, uintptr_t frame)
{
    uintptr_t changing = thread->named_regions->changing_frame;
    return changing && (frame < changing || (is_on_stack(thread, changing) && !is_on_stack(thread, frame)));
}

/* NULL where a signal handler has interrupted spot. */
static inline struct named_regions_thread *begin_change(struct thread *thread, uintptr_t frame)
{
    if (!thread || thread->busy)
        return NULL;
    if (!thread->named_regions)
        thread->named_regions = memory_map(sizeof *thread->named_regions);
    struct named_regions_thread *state = thread->named_regions;
    if (!state || interrupts_change(thread, frame))
        return NULL;
    state->changing_frame = frame;
    atomic_signal_fence(memory_order_seq_cst);
    return state;
}

static inline void end_change(struct named_regions_thread *state)
{
    mark_running(state);
    atomic_signal_fence(memory_order_seq_cst);
    state->changing_frame = 0;
}

static bool admits_row(struct thread *thread, struct named_region_times_key key)
{
    if (rows_find_known(thread, TABLE_named_region_times, &key))
        return true;
    return time_rows < MAX_TIME_ROWS && ++time_rows <= MAX_TIME_ROWS;
}

__attribute__((noinline)) static void learn_region(struct thread *thread, struct named_region *parent,
                                                   uint64_t inherited, const struct region_name *name,
                                                   struct known_region *known)
{
    uint64_t postponed = signals_postpone();
    thread_hold(thread);
    struct named_region *region = region_names_find(thread, parent, name);
    if (region && !admits_row(thread, (struct named_region_times_key){region->id, inherited}))
        region = region_names_others(thread, parent);
    if (region)
        *known = (struct known_region){
            region_names_id(parent, name->hash), region,
            ROW(thread, named_region_times, .region = region->id, .inherited = inherited)};
    else
        known->row = NULL;
    thread_release(thread);
    signals_admit(postponed);
}

/* False if it can have no place on the stack. */
static inline bool push(struct thread *thread, struct named_regions_thread *state,
                        const struct region_name *name)
{
    unsigned depth = state->depth;
    struct open_region *outer = innermost_of(state);
    if (outer && outer->name_hash == name->hash) {
        outer->calls++;
        return true;
    }
    if (depth == MAX_OPEN_REGIONS)
        return false;
    struct named_region *parent = outer ? outer->region : thread->inherited_named_region;
    uint64_t inherited = outer ? outer->row->inherited : parent ? parent->id : 0;
    uint64_t id = region_names_id(parent, name->hash);
    struct known_region *known = &state->known[(id >> 32) % KNOWN_REGIONS];
    if (!known->row || known->id != id || known->row->inherited != inherited)
        learn_region(thread, parent, inherited, name, known);
    if (!known->row)
        return false;
    book_time(thread, state);
    state->open[depth] = (struct open_region){name->hash, known->region, known->row, 1, name->kind};
    atomic_signal_fence(memory_order_seq_cst);
    state->depth = depth + 1;
    return true;
}

void named_regions_begin(enum named_region_kind kind, const char *name, size_t length)
{
    struct thread *thread = thread_self();
    struct named_regions_thread *state = begin_change(thread, (uintptr_t)__builtin_frame_address(0));
    if (!state)
        return;
    struct region_name wanted = read_name(kind, name, length);
    if (!state->unseen_depth && push(thread, state, &wanted)) {
        struct named_region_times_row *row = state->open[state->depth - 1].row;
        row->calls += recording_now();
        row->open++;
    } else {
        state->unseen_depth++;
    }
    end_change(state);
}

__attribute__((noinline)) static void note_stray_end(struct thread *thread, const struct region_name *name)
{
    uint64_t postponed = signals_postpone();
    thread_hold(thread);
    region_names_note_stray_end(thread, name);
    thread_release(thread);
    signals_admit(postponed);
}

static inline bool is_ended_by(const struct open_region *open, const struct region_name *name)
{
    return name->kind == NAMED_BY_PROGRAM ? open->name_hash == name->hash : open->kind == name->kind;
}

static inline void pop(struct thread *thread, struct named_regions_thread *state,
                       const struct region_name *name)
{
    unsigned depth = state->depth;
    while (depth && !is_ended_by(&state->open[depth - 1], name))
        depth--;
    if (!depth) {
        note_stray_end(thread, name);
        return;
    }
    book_time(thread, state);
    for (unsigned inner = depth; inner < state->depth; inner++) {
        state->open[inner].row->cut_short += state->open[inner].calls;
        state->open[inner].row->open -= state->open[inner].calls;
    }
    struct open_region *ended = &state->open[depth - 1];
    ended->row->open--;
    state->depth = --ended->calls ? depth : depth - 1;
}

/* Beyond the stack lies a deep recursion, or a pile of regions that are never ended. A name that is open just
 * once, and far out, is no part of a recursion. */
__attribute__((noinline)) static bool ends_unseen(const struct named_regions_thread *state,
                                                  const struct region_name *name)
{
    unsigned matches = 0, innermost = 0;
    for (unsigned i = 0; name->kind == NAMED_BY_PROGRAM && i < state->depth; i++)
        if (is_ended_by(&state->open[i], name)) {
            matches++;
            innermost = i;
        }
    return matches != 1 || innermost >= MAX_NAMED_REGION_DEPTH;
}

void named_regions_end(enum named_region_kind kind, const char *name, size_t length)
{
    struct thread *thread = thread_self();
    struct named_regions_thread *state = begin_change(thread, (uintptr_t)__builtin_frame_address(0));
    if (!state)
        return;
    struct region_name wanted = read_name(kind, name, length);
    if (state->unseen_depth && ends_unseen(state, &wanted)) {
        state->unseen_depth--;
    } else {
        state->unseen_depth = 0;
        pop(thread, state, &wanted);
    }
    end_change(state);
}

struct named_region *named_regions_innermost(const struct thread *thread)
{
    const struct open_region *open = innermost_of(thread->named_regions);
    return open ? open->region : thread->inherited_named_region;
}

/* For checkpoints, at which the keeper could not tell how much of a long region was in MPI. */
static void catch_up(struct thread *thread)
{
    struct named_regions_thread *state = thread->named_regions;
    if (!innermost_of(state) || state->changing_frame || thread != thread_current)
        return;
    book_time(thread, state);
    mark_running(state);
}

static void add_sample(struct thread *thread, uint64_t code, uint64_t path, uint64_t activity,
                       uint64_t cpu_ns, uint64_t off_cpu_ns)
{
    const struct open_region *open = innermost_of(thread->named_regions);
    if (!open || !(cpu_ns + off_cpu_ns))
        return;
    struct named_region_samples_row *row =
        ROW(thread, named_region_samples, .region = open->row->region, .inherited = open->row->inherited,
            .code = code, .path = path, .activity = activity);
    row->cpu_ns += cpu_ns;
    row->off_cpu_ns += off_cpu_ns;
}

static void take_sample(struct thread *thread, const struct sample *sample)
{
    add_sample(thread, sample->code, sample->path, thread->activity, sample->time_ns, 0);
    catch_up(thread);
}

static void take_wait(struct thread *thread, const struct waits_row *added)
{
    add_sample(thread, added->code, added->path, added->activity, 0, added->blocked_ns + added->preempted_ns);
}

static void start_thread(struct thread *thread)
{
    thread->inherited_named_region = NULL;
    if (thread->number == 0) {
        region_names_forget();
        time_rows = 0;
    }
}

/* What the thread leaves open stays so in the table, but gets no more time. */
static void end_thread(struct thread *thread)
{
    struct named_regions_thread *state = thread->named_regions;
    if (!state)
        return;
    book_time(thread, state);
    state->depth = 0;
    state->unseen_depth = 0;
    state->changing_frame = 0;
}

static const struct collector_part named_regions_part = {.start_thread = start_thread,
                                                         .sample = take_sample,
                                                         .skip_sample = catch_up,
                                                         .wait = take_wait,
                                                         .flush_thread = catch_up,
                                                         .end_thread = end_thread};
REGISTER(collector_parts, named_regions_part);
