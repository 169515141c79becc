#include "libcollect/counters/counters.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/counters/counter.h"
#include "libcollect/paths/paths.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/signals/signals.h"
#include "libcollect/state/keeper_link.h"
#include "libcollect/state/modules.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/restraint.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/warn.h"

#include <stdlib.h>
#include <string.h>

/* How long a program that was given SPOT_EVENTS waits for PAPI, which a shared file system may be slow to
 * load. */
#define PLAN_PATIENCE_NS 10000000000ULL
#define PLAN_POLL_NS 20000000

#define COUNTER_LOCK_TRIES 1000

/* Sets of groups, as bits. */
#define ALL_GROUPS UINT32_MAX

struct counters_thread {
    _Atomic bool locked; /* against a flush from another thread */
    bool was_tried, is_counting;
    uint64_t set;
    struct counts_row *unclaimed;
    struct events_row *events[MAX_EVENTS];
    double unbooked[MAX_EVENTS];
    struct registers last_overflow; /* of an event with a period of 1 */
    uint32_t widened_groups;        /* such events that have a period of 2 for the moment */
    struct counter_group groups[MAX_EVENTS];
};

/* A copy, out of reach of the segment's other users. It does not change once `plan_state` is READY. */
static struct event_plan plan;
static char set_name[MAX_EVENTS * (sizeof plan.events[0].name + sizeof "/f")];
static uint32_t overflowing_groups, kernel_groups;
static _Atomic enum {
    WAITING,
    COPYING,
    READY
} plan_state;

static _Atomic bool has_given_back;

static bool plan_is_sound(void)
{
    bool is_sound =
        plan.group_count <= MAX_EVENTS && plan.event_count <= MAX_EVENTS && plan.problem_count <= MAX_EVENTS;
    for (unsigned i = 0; is_sound && i < plan.group_count; i++)
        is_sound = plan.groups[i].size > 0 && plan.groups[i].size <= MAX_TERMS;
    for (unsigned i = 0; is_sound && i < plan.event_count; i++)
        is_sound = plan.events[i].group < plan.group_count;
    return is_sound;
}

/* Nodes may group the same events differently, and each way is a set of its own. */
static void name_set(void)
{
    char *end = set_name;
    for (unsigned event = 0; event < plan.event_count; event++) {
        plan.events[event].name[sizeof plan.events[0].name - 1] = 0;
        end = stpcpy(stpcpy(end, event ? "," : ""), plan.events[event].name);
        if (plan.events[event].group) {
            *end++ = '/';
            *end++ = "0123456789abcdef"[plan.events[event].group];
        }
    }
}

static void copy_plan(const struct event_plan *published)
{
    memcpy(&plan, published, sizeof plan);
    if (!plan_is_sound())
        plan.group_count = plan.event_count = plan.problem_count = 0;
    name_set();
    for (unsigned i = 0; i < plan.group_count; i++) {
        overflowing_groups |= (uint32_t)(plan.groups[i].counters[0].period != 0) << i;
        kernel_groups |= (uint32_t)perf_counts_kernel_events(&plan.groups[i].counters[0]) << i;
    }
}

static bool has_events(void)
{
    __typeof__(plan_state + 0) expected = WAITING;
    if (plan_state == WAITING && rows_segment()->events.ready &&
        atomic_compare_exchange_strong(&plan_state, &expected, COPYING)) {
        copy_plan(&rows_segment()->events);
        plan_state = READY;
    }
    return plan_state == READY && plan.event_count > 0;
}

/* The standard set costs no start-up time: threads begin to count at their first tick after it is known. */
static void start_process(void)
{
    const char *requested = getenv("SPOT_EVENTS");
    if (!requested || !*requested || !keeper_link_was_started() || restraint_holds(NO_SIGNALS))
        return;
    struct segment *segment = rows_segment();
    uint64_t deadline_ns = clock_ns() + PLAN_PATIENCE_NS;
    while (!segment->events.ready && segment->keeper_state != KEEPER_GONE && clock_ns() < deadline_ns)
        kernel_wait(&segment->events.ready, 0, PLAN_POLL_NS);
    has_events();
    if (plan_state != READY)
        warn_user("SPOT_EVENTS: PAPI has not answered; the events may be counted late or not at all");
    for (unsigned i = 0; i < plan.problem_count; i++)
        warn_user("SPOT_EVENTS: %s", plan.problems[i]);
}

static void close_counters(struct counters_thread *state)
{
    state->is_counting = false;
    for (unsigned i = 0; i < MAX_EVENTS; i++)
        counter_group_close(&state->groups[i]);
}

static void give_up(struct thread *thread)
{
    close_counters(thread->counters);
    rows_note(thread, "counters",
              "Some threads have no event counts: too few descriptors were free (see ulimit -n).");
}

static void arm_overflows(struct counters_thread *state)
{
    for (unsigned i = 0; state->is_counting && i < plan.group_count; i++)
        if (overflowing_groups >> i & 1 && !restraint_holds(NO_SIGNALS))
            counter_group_arm(&state->groups[i]);
}

static void begin_counting(struct thread *thread, struct counters_thread *state)
{
    state->was_tried = true;
    state->set = rows_text(set_name);
    state->unclaimed = ROW(thread, counts, .set = state->set);
    for (unsigned event = 0; event < plan.event_count; event++) {
        struct events_row *row = state->events[event] = ROW(thread, events, .set = state->set, .slot = event);
        row->name = rows_text(plan.events[event].name);
        row->group = plan.events[event].group;
        row->period = plan.groups[plan.events[event].group].counters[0].period;
    }
    for (unsigned i = 0; i < plan.group_count; i++) {
        if (has_given_back || !counter_group_open(&state->groups[i], &plan.groups[i])) {
            give_up(thread);
            return;
        }
    }
    state->is_counting = true;
}

/* The calling thread's state, locked, if it counts. */
static struct counters_thread *acquire(struct thread *thread)
{
    if (restraint_holds(NO_SIGNALS) || !has_events() ||
        (!thread->counters && !(thread->counters = memory_map(sizeof *thread->counters))))
        return NULL;
    struct counters_thread *state = thread->counters;
    if (!kernel_try_lock(&state->locked))
        return NULL;
    if (!state->was_tried)
        begin_counting(thread, state);
    if (!state->is_counting)
        kernel_unlock(&state->locked);
    return state->is_counting ? state : NULL;
}

static void release(struct counters_thread *state)
{
    arm_overflows(state);
    kernel_unlock(&state->locked);
}

/* Adds what a group has gained to `row`, or forgets it if that is NULL. Nothing is scaled up here: what a
 * group counted in one function says little about the turns that it missed in another. An event that is a
 * difference may fall back for a moment; it gains again once it has passed its old value. */
static void book(struct counters_thread *state, unsigned group, const struct perf_reading *gain,
                 struct counts_row *row)
{
    if (!row)
        return;
    uint64_t missed_ns = gain->enabled_ns > gain->running_ns ? gain->enabled_ns - gain->running_ns : 0;
    row->running_ns[group] += gain->running_ns;
    row->missed_ns[group] += missed_ns;
    for (unsigned event = 0; event < plan.event_count; event++) {
        if (plan.events[event].group != group)
            continue;
        double *unbooked = &state->unbooked[event];
        for (unsigned i = 0; i < gain->size; i++)
            *unbooked += plan.events[event].weights[i] * (double)gain->counts[i];
        uint64_t whole = *unbooked > 0 ? (uint64_t)*unbooked : 0;
        *unbooked -= (double)whole;
        row->values[event] += whole;
        state->events[event]->multiplexed |= missed_ns > 0;
    }
}

/* Returns those of the groups that the program has closed. */
static uint32_t read_groups(struct counters_thread *state, uint32_t groups, struct counts_row *row)
{
    uint32_t lost = 0;
    for (unsigned i = 0; i < plan.group_count; i++) {
        struct perf_reading gain;
        if (!(groups >> i & 1))
            continue;
        if (counter_group_read(&state->groups[i], &gain))
            book(state, i, &gain, row);
        else
            lost |= 1U << i;
    }
    return lost;
}

static void read_into(struct thread *thread, uint32_t groups, struct counts_row *row)
{
    struct counters_thread *state = thread->counters;
    uint32_t lost = read_groups(state, groups, row);
    for (unsigned i = 0; i < plan.group_count && state->is_counting; i++) {
        /* One that overflows is read when it signals, which it cannot once the program has closed it. */
        bool is_lost = lost >> i & 1 ||
                       ((overflowing_groups & ~groups) >> i & 1 && !counter_group_is_open(&state->groups[i]));
        if (is_lost && !counter_group_open(&state->groups[i], &plan.groups[i]))
            give_up(thread);
    }
}

/* A full table's "other" row has no set, without which its values would mean nothing. */
static struct counts_row *row_at(struct thread *thread, uint64_t code, uint64_t path)
{
    struct counts_row *row = ROW(thread, counts, .set = thread->counters->set, .code = code, .path = path);
    return row->set ? row : thread->counters->unclaimed;
}

static struct counts_row *row_at_registers(struct thread *thread, const struct registers *registers)
{
    return row_at(thread, modules_code(registers->pc), paths_of_sample(thread, registers));
}

static void start_thread(struct thread *thread)
{
    /* In a forked child, or after a thread that has ended. */
    if (thread->counters) {
        close_counters(thread->counters);
        memset(thread->counters, 0, sizeof *thread->counters);
    }
    struct counters_thread *state = acquire(thread);
    if (state)
        release(state);
}

static void sample(struct thread *thread, const struct sample *sample)
{
    if (!has_given_back && counter_is_in_the_way(false))
        counters_give_back();
    struct counters_thread *state = acquire(thread);
    if (!state)
        return;
    struct counts_row *row = row_at(thread, sample->code, sample->path);
    row->samples++;
    row->time_ns += sample->cpu_ns;
    read_into(thread, ~overflowing_groups, row);
    release(state);
}

void counters_traced_tick(struct thread *thread, const struct registers *registers)
{
    struct counters_thread *state = kernel_groups & ~overflowing_groups ? acquire(thread) : NULL;
    if (!state)
        return;
    struct counts_row *row = row_at_registers(thread, registers);
    row->samples++;
    read_into(thread, kernel_groups & ~overflowing_groups, row);
    release(state);
}

static void skip_sample(struct thread *thread)
{
    struct counters_thread *state = acquire(thread);
    if (!state)
        return;
    read_into(thread, recording_now() ? ~kernel_groups : ALL_GROUPS, NULL);
    release(state);
}

/* An overflow must not reach the program that this one execs. The next tick arms the counters again. */
static void flush_thread(struct thread *thread)
{
    struct counters_thread *state = thread->counters;
    if (!state || !kernel_try_lock(&state->locked))
        return;
    if (state->is_counting) {
        for (unsigned i = 0; i < plan.group_count; i++)
            if (overflowing_groups >> i & 1)
                counter_group_disarm(&state->groups[i]);
        if (translation.distorts(thread))
            read_groups(state, ~kernel_groups, NULL);
        read_groups(state, ALL_GROUPS, recording_now() ? state->unclaimed : NULL);
    }
    kernel_unlock(&state->locked);
}

static void end_thread(struct thread *thread)
{
    if (thread->counters)
        close_counters(thread->counters);
}

static const struct collector_part counters_part = {.start_process = start_process,
                                                    .start_thread = start_thread,
                                                    .sample = sample,
                                                    .skip_sample = skip_sample,
                                                    .flush_thread = flush_thread,
                                                    .end_thread = end_thread};
REGISTER(collector_parts, counters_part);

bool counters_give_back(void)
{
    if (!counter_is_in_the_way(true) || !thread_self() || !process_is_self())
        return false;
    has_given_back = true;
    uint64_t mask = kernel_block_signals();
    FOR_EACH_THREAD (thread) {
        /* A thread that is reading them holds the lock for microseconds; this one may hold its own. */
        struct counters_thread *state = thread->counters;
        bool is_locked = false;
        for (int try = 0; state && try < COUNTER_LOCK_TRIES && !(is_locked = kernel_try_lock(&state->locked));
             try++)
            KERNEL(sched_yield);
        if (is_locked) {
            close_counters(state);
            kernel_unlock(&state->locked);
        }
    }
    rows_note(thread_current, "counters",
              "Event counts stop early: the program needed the descriptors (see ulimit -n).");
    kernel_set_signal_mask(mask);
    return true;
}

static bool tells_of_overflow(const siginfo_t *info)
{
    return overflowing_groups && (info->si_code == POLL_HUP || info->si_code == POLL_IN) &&
           counter_may_own(info->si_fd);
}

static void book_overflow(struct thread *thread, uint32_t group, const ucontext_t *context)
{
    struct registers registers;
    registers_from_context(&registers, context);
    bool counts = recording_now() && (group & kernel_groups || !translation.distorts(thread));
    read_into(thread, group, counts ? row_at_registers(thread, &registers) : NULL);
}

/* The kernel abandons some page faults when a signal is pending, and takes them again afterwards. If every
 * fault signals, the instruction would never run, so the second try is let through. */
static void let_retry_pass(struct counters_thread *state, unsigned group, const ucontext_t *context)
{
    struct registers registers = {0};
    registers_from_context(&registers, context);
    bool is_stuck = memcmp(&registers, &state->last_overflow, sizeof registers) == 0;
    state->last_overflow = registers;
    if (is_stuck != (state->widened_groups >> group & 1)) {
        counter_group_set_period(&state->groups[group], is_stuck ? 2 : 1);
        state->widened_groups ^= 1U << group;
    }
}

static void handle_overflow(struct thread *thread, const siginfo_t *info, ucontext_t *context)
{
    int descriptor = info->si_fd;
    struct counters_thread *state = thread->counters;
    uint32_t group = 0;
    for (unsigned i = 0; state && i < plan.group_count; i++) {
        if (state->groups[i].members[0].descriptor == descriptor) {
            state->groups[i].is_armed = false;
            group = 1U << i;
            if (plan.groups[i].counters[0].period == 1)
                let_retry_pass(state, i, context);
        }
    }
    if (!group || !state->is_counting || !kernel_try_lock(&state->locked))
        return;
    /* A held thread's events go to its next overflow. */
    if (!thread->busy) {
        thread->busy++;
        translation.interrupt(thread, context);
        book_overflow(thread, group, context);
        thread->busy--;
        translation.resume(thread, context);
    }
    release(state);
}

static const struct tick_source overflow_source = {tells_of_overflow, handle_overflow};
REGISTER(tick_sources, overflow_source);
