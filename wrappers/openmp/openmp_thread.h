/* What a thread is doing in OpenMP, whichever runtime reports it. Outside signal handlers only. */
#pragma once

#include "libcollect/state/recording.h"
#include "libcollect/state/thread.h"
#include "libcollect/waits/waits.h"

enum {
    MAX_NESTING = 32,  /* regions nested deeper count as part of the innermost recorded one */
    TEAM_SLOTS = 128,  /* for each level of nesting; a power of two */
    CACHED_ROWS = 256, /* a power of two */
    MAX_SUSPENDED = 1 << 15,
    MAX_SUSPENDED_UNDER_LIMIT = 1 << 10
};

/* Where a thread's time goes. */
struct time_account {
    struct openmp_constructs_row *row; /* a wait or a task; NULL if there is neither */
    enum activity activity;
    unsigned epoch; /* a place from before a fork points into the parent's tables */
};

/* What a region's opener shares with its team. Each write costs every worker a cache miss, so the record is
 * kept for the region's next call and written only where it changes. */
struct team {
    /* GOMP_parallel_reductions reads the first word of the data that it is given, which is this record. */
    _Alignas(LINE_BYTES) void *first_word;
    void (*body)(void *);
    void *data;
    const struct gomp_runtime *runtime;
    struct thread *opener;
    uint64_t region, parent; /* code ids */
    uint64_t path;
    struct named_region *named_region; /* that the opener is in */

    /* The longest work before a barrier. Barriers take turns, so that the opener can read and clear one while
     * the team already heads for the next. */
    _Alignas(LINE_BYTES) _Atomic uint64_t longest_ns[2];

    /* The opener's own. */
    _Alignas(LINE_BYTES) uintptr_t address, stack;
    uint64_t caller; /* a code id */
    unsigned generation;
    unsigned settled_calls; /* in a row; see regions.c */
    bool has_many_paths;
    int64_t next_check_ns; /* of calls, until `path` is looked for again */
};

/* A thread's part in one region. Level 0 stands for the code outside all regions. */
struct region_part {
    struct team *team;
    uint64_t region;
    struct openmp_regions_row *row;
    struct openmp_constructs_row *end; /* the closing barrier */
    unsigned size;                     /* of the team if this thread opened it, else 0 */
    unsigned barriers;
    unsigned closing_tasks;                /* running at the closing barrier, one inside another */
    bool inside;                           /* the body or one of the region's tasks is running */
    bool closing;                          /* the body has returned */
    bool single;                           /* it has won a single construct since the last barrier */
    struct openmp_constructs_row *barrier; /* the one that it is at */
    struct openmp_constructs_row *loop;    /* the worksharing construct that it is in */
    uint64_t phase_ns;                     /* work since the last barrier */
    uint64_t opened_ns;
    struct time_account opened_from;

    /* The thread's totals when they were last booked. */
    uint64_t timed_ns, inside_ns, work_ns, mpi_ns, single_work_ns, loop_work_ns;
};

struct cached_row {
    uintptr_t address;
    uint64_t region;
    struct openmp_constructs_row *row;
    enum construct_kind kind;
};

struct cached_region {
    uint64_t region, parent;
    struct openmp_regions_row *row;
    struct openmp_constructs_row *end;
};

/* OMPT reports the start and the end of a wait or task in separate calls; this is kept in between. */
struct suspended {
    struct time_account place;
    const void *task;
};

struct openmp_thread {
    uint64_t now_ns; /* at the last move */
    struct openmp_constructs_row *row;
    /* All work up to then. Next to now_ns it would be read in one wide load, which waits for both stores. */
    uint64_t work_ns;
    struct region_part *frame; /* the innermost */
    bool working;
    unsigned epoch;
    unsigned generation;
    unsigned unrecorded_depth; /* open regions past MAX_NESTING */
    unsigned suspended_count;
    uintptr_t forwarded_site; /* the last GOMP_* call that was passed on to a runtime with OMPT */
    struct region_part frames[MAX_NESTING + 1];
    struct cached_row rows[CACHED_ROWS];
    struct cached_region regions[TEAM_SLOTS];

    /* Mapped when first needed. */
    struct team *teams[MAX_NESTING]; /* TEAM_SLOTS each */
    struct suspended *suspended;
    unsigned suspended_capacity;
};

/* Whether any region has been recorded. */
extern _Atomic bool openmp_observed;

/* Gives the thread its state. False if there is no memory. */
bool openmp_attach(struct thread *thread);

/* The calling thread, with its state; NULL if it is not being profiled. */
static inline struct thread *openmp_self(void)
{
    struct thread *thread = thread_self();
    return thread && (__builtin_expect(thread->openmp != NULL, 1) || openmp_attach(thread)) ? thread : NULL;
}

static inline bool openmp_in_runtime(enum activity activity)
{
    return activity == ACTIVITY_OPENMP_WAIT || activity == ACTIVITY_OPENMP_IDLE;
}

/* Books the time since the last move, and returns the place that it went to. The caller may then name a row
 * for the time to come in thread->openmp->row. */
static inline struct time_account openmp_move(struct thread *thread, enum activity activity)
{
    struct openmp_thread *state = thread->openmp;
    struct time_account before = {state->row, thread->activity, state->epoch};
    uint64_t now_ns = thread_switch(thread, activity);
    if (now_ns > state->now_ns) {
        uint64_t spent_ns = now_ns - state->now_ns;
        state->now_ns = now_ns;
        if (state->working)
            state->work_ns += spent_ns;
        else if (spent_ns >= SHORTEST_RUNTIME_WAIT_NS)
            waits_leave_runtime(thread, before.activity, spent_ns);
        if (before.row)
            *(state->working ? &before.row->work_ns : &before.row->wait_ns) += spent_ns;
    }
    state->working = !openmp_in_runtime(activity);
    state->row = NULL;
    return before;
}

static inline void openmp_return(struct thread *thread, struct time_account place)
{
    openmp_move(thread, place.activity);
    if (place.epoch == thread->openmp->epoch)
        thread->openmp->row = place.row;
}

/* Reads the clock and stays in place. */
static inline void openmp_mark(struct thread *thread)
{
    thread->openmp->row = openmp_move(thread, thread->activity).row;
}

static inline void openmp_count(uint64_t *calls)
{
    *calls += recording_now();
}

/* The row of the construct at this instruction in the innermost region. An address that is not the program's,
 * as after a tail call from the region's body, stands for the region. */
struct openmp_constructs_row *openmp_construct(struct thread *thread, enum construct_kind kind,
                                               uintptr_t address);

/* False for an address in libspot or in an OpenMP runtime. */
bool openmp_is_program(uintptr_t address);

/* The code id of an outlined function, or of a call into the runtime. Takes microseconds. */
uint64_t openmp_code(uintptr_t address);

/* Tells the report that some OpenMP goes unseen. */
void openmp_note(const char *message);
