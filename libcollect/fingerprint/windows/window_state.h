/* One thread's fingerprint. windows.c opens and closes its windows; epochs.c scales what they counted. */
#pragma once

#include "libcollect/fingerprint/cache/cache_model.h"
#include "libcollect/fingerprint/code/translator.h"
#include "libcollect/fingerprint/counts/anchors.h"
#include "libcollect/fingerprint/counts/counts.h"
#include "libcollect/fingerprint/windows/looks.h"
#include "libcollect/fingerprint/windows/probes.h"
#include "libcollect/fingerprint/windows/schedule.h"
#include "libcollect/state/settings.h"

/* CPU times since counts were last booked, without trace windows and pauses. */
struct epoch {
    uint64_t total_ns, window_ns;
    uint64_t work_ns, window_work_ns; /* the same without waits in MPI and OpenMP */
    uint64_t lost_ns;                 /* of the windows' work, spent in code that cannot be translated */
    uint64_t declared_ns;             /* of the work, booked as uncovered for the time being */
    uint64_t unlike_ns;               /* of the work outside windows, what came after a spoiled one */
    double added_ns, dispatch_ns;     /* by counting, and the part of that for translating */
};

/* A long window goes on past its slot until one of these clocks has come so far. */
struct overtime {
    uint64_t user_ns, cpu_ns; /* the thread's */
    uint64_t wall_ns;         /* clock_ns() */
};

struct fingerprint {
    struct thread *thread;
    struct translator *counter, *tracer; /* made when first needed */
    struct translator *volatile current; /* the one whose window is open */
    struct cache_model *model;
    struct pace *pace; /* comes with the counter, if that only estimates */
    struct windows_row *row;
    _Atomic bool is_releasing; /* it has let go of its translators, and their memory is still mapped */
    _Atomic bool lock;         /* against a flush by another thread; all below needs it */
    bool cannot_count, cannot_trace;
    bool is_in_gap;   /* it had to leave its window, and has not been seen in it since */
    bool has_stopped; /* for a restraint */
    bool was_accounted_at_tick;
    uint64_t trace_until_ns; /* on clock_ns() */
    struct overtime overtime;
    struct looks looks;
    uint64_t accounted_cpu_ns, accounted_work_ns, accounted_wait_ns;
    uint64_t tick_ns;      /* clock_ns() at its last tick, or its start */
    uint64_t placed_flops; /* the part of thread->exact_flops, booked or not, that is on the timeline */
    uint64_t dispatch_began_ns;
    double all_dispatch_ns; /* in count windows */
    uint64_t booked_age_ns;
    uint64_t ticks, work_ticks; /* since the schedule began */
    struct epoch epoch;
    struct window window; /* the open count window, since the last tick */
    struct count_estimator estimator;
    struct anchors anchors;
    struct probes probes;
    unsigned trace_weight; /* of the open or the last trace window */
    struct count_cost count_cost;
};

/* In count and full mode one window spans the run. */
static inline bool windows_see_all(void)
{
    return settings.mode != MODE_SAMPLE;
}

/* The counter or the tracer; NULL if it cannot be made. */
struct translator *translators_get(struct fingerprint *fingerprint, bool traces);

static inline bool translators_are_running(const struct fingerprint *fingerprint)
{
    return (fingerprint->counter && fingerprint->counter->running) ||
           (fingerprint->tracer && fingerprint->tracer->running);
}

/* Replaces those that have been full. Neither may be running. */
void translators_grow(struct fingerprint *fingerprint);

/* Stops, and unmaps both. The thread must be outside translated code, and not on its way in. */
void translators_release(struct fingerprint *fingerprint);

/* For all threads: see struct translation. */
void translators_forget_code(void);
void translators_release_all(void);
void translators_abandon_all(void);

/* Books what has been counted, and opens no window again. */
void windows_stop(struct fingerprint *fingerprint);

/* Closes the open trace window if its time is up and no other follows at once. */
void windows_end_trace_if_due(struct fingerprint *fingerprint);

/* Gives the CPU time since the last call to the open window, if any, and to the epoch. `place` is NULL
 * except at a tick. */
void epochs_account(struct fingerprint *fingerprint, const struct tick_place *place);

/* Leaves out the CPU time since then, which spot has spent on its own work. */
void epochs_skip(struct fingerprint *fingerprint);

/* Whether it is time for epochs_book(). */
bool epochs_are_due(const struct fingerprint *fingerprint);

/* Brings `instructions`, `calls` and `windows` up to date, and starts a new epoch. Unless it is the last time
 * for these translations, exact counts of cold code may wait. */
void epochs_book(struct fingerprint *fingerprint, bool is_last);

/* Books what a tracing translator has counted. */
void epochs_book_trace(struct translator *tracer);

/* How a count that this translator makes now should be booked. */
struct booking epochs_booking(const struct translator *translator);
