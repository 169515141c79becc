#include "keeper/events/grouping.h"

#include "libcollect/protocol/perf.h"
#include "profile/event_ratios.h"

#include <glib.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* A group that fits runs as soon as it is enabled; this only outlasts a coarse clock. */
#define TURN_PATIENCE_NS 200000
#define MAX_READINGS 100000

enum trial {
    REFUSED,
    NEVER_RAN,
    RAN
};

static bool gets_a_turn(int leader)
{
    struct perf_reading reading = {0};
    ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
    for (int i = 0; i < MAX_READINGS && !reading.running_ns && reading.enabled_ns < TURN_PATIENCE_NS; i++)
        if (read(leader, &reading, sizeof reading) <= 0)
            break;
    return reading.running_ns > 0;
}

static enum trial try_group(const struct planned_counter *counters, unsigned size)
{
    int descriptors[MAX_TERMS] = {0};
    unsigned opened = 0;
    while (opened < size &&
           (descriptors[opened] = perf_open(&counters[opened], opened ? descriptors[0] : NO_LEADER)) >= 0)
        opened++;
    enum trial trial = opened < size ? REFUSED : gets_a_turn(descriptors[0]) ? RAN : NEVER_RAN;
    while (opened > 0)
        close(descriptors[--opened]);
    return trial;
}

/* The kernel accepts any group that would fit an idle processor, even if the NMI watchdog holds one of the
 * counters for good. Where not even one counter runs, as on the other kind of core of a hybrid processor,
 * the kernel's word is all there is. */
static bool fits(const struct planned_group *group)
{
    enum trial trial = try_group(group->counters, group->size);
    return trial == RAN || (trial == NEVER_RAN && try_group(group->counters, 1) == NEVER_RAN);
}

bool grouping_can_count(const struct wanted_event *event)
{
    return event->terms.size == 1 || fits(&event->terms);
}

/* A group is read as a whole, at the moments that suit its kind. Software needs no turn on the hardware. */
static bool may_share_group(const struct planned_counter *a, const struct planned_counter *b)
{
    return !a->period && !b->period && (a->type == PERF_TYPE_SOFTWARE) == (b->type == PERF_TYPE_SOFTWARE) &&
           perf_counts_kernel_events(a) == perf_counts_kernel_events(b);
}

static bool same_counter(const struct planned_counter *a, const struct planned_counter *b)
{
    return a->type == b->type && a->config == b->config && a->config1 == b->config1 &&
           a->config2 == b->config2 && a->exclude_user == b->exclude_user &&
           a->exclude_kernel == b->exclude_kernel;
}

/* `number` may be that of a new group. A failure leaves the plan as it was. */
static bool place(struct event_plan *plan, unsigned number, const struct wanted_event *wanted)
{
    if (plan->event_count == MAX_EVENTS)
        return false;
    struct planned_group group = plan->groups[number];
    unsigned size_before = group.size;
    if (size_before && !may_share_group(group.counters, wanted->terms.counters))
        return false;
    struct planned_event event = {.group = number};
    g_strlcpy(event.name, wanted->name, sizeof event.name);
    for (unsigned term = 0; term < wanted->terms.size; term++) {
        unsigned i = 0;
        while (i < group.size && !same_counter(&group.counters[i], &wanted->terms.counters[term]))
            i++;
        if (i == MAX_TERMS)
            return false;
        group.counters[i] = wanted->terms.counters[term];
        group.size = MAX(group.size, i + 1);
        event.weights[i] += wanted->weights[term];
    }
    if (size_before && group.size > size_before && !fits(&group))
        return false;
    plan->groups[number] = group;
    plan->group_count = MAX(plan->group_count, number + 1);
    plan->events[plan->event_count++] = event;
    return true;
}

bool grouping_add_without_turns(struct event_plan *plan, const struct wanted_event *event)
{
    return place(plan, 0, event);
}

/* The groups that have the event, as bits. */
static uint32_t groups_with(const struct event_plan *plan, const struct wanted_event *event)
{
    uint32_t groups = 0;
    for (unsigned i = 0; i < plan->event_count; i++)
        groups |= (uint32_t)g_str_equal(plan->events[i].name, event->name) << plan->events[i].group;
    return groups;
}

static unsigned count_unplaced(const struct event_plan *plan, const struct wanted_event *events,
                               unsigned count)
{
    unsigned unplaced = 0;
    for (unsigned i = 0; i < count; i++)
        unplaced += !groups_with(plan, &events[i]);
    return unplaced;
}

/* Tries first the groups that have one of the sides already. A repeat may not take another event's room. */
static void join_sides(struct event_plan *plan, const struct wanted_event *events, unsigned count,
                       const struct wanted_event *above, const struct wanted_event *below)
{
    uint32_t with_above = groups_with(plan, above), with_below = groups_with(plan, below);
    g_autofree struct event_plan *attempt = g_new(struct event_plan, 1);
    for (unsigned has_side = 2; has_side-- > 0 && !(with_above & with_below);) {
        for (unsigned group = 0; group <= plan->group_count && group < MAX_EVENTS; group++) {
            if (((with_above | with_below) >> group & 1) != has_side)
                continue;
            memcpy(attempt, plan, sizeof *plan);
            if ((with_below >> group & 1 || place(attempt, group, below)) &&
                (with_above >> group & 1 || place(attempt, group, above)) &&
                attempt->event_count + count_unplaced(attempt, events, count) <= MAX_EVENTS) {
                memcpy(plan, attempt, sizeof *plan);
                return;
            }
        }
    }
}

/* Brings the first copy of each event to its place in the list, and so the repeats to the end. */
static void restore_order(struct event_plan *plan, const struct wanted_event *events, unsigned count)
{
    for (unsigned i = 0; i < count; i++) {
        unsigned first = i;
        while (!g_str_equal(plan->events[first].name, events[i].name))
            first++;
        struct planned_event event = plan->events[first];
        memmove(&plan->events[i + 1], &plan->events[i], (first - i) * sizeof event);
        plan->events[i] = event;
    }
}

void grouping_add_all(struct event_plan *plan, const struct wanted_event *events, unsigned count)
{
    const char *names[MAX_EVENTS];
    for (unsigned i = 0; i < count; i++)
        names[i] = events[i].name;
    for (const struct event_ratio *ratio = event_ratios; ratio < event_ratios + EVENT_RATIO_COUNT; ratio++) {
        unsigned above = event_choose(ratio->numerators, names, count),
                 below = event_choose(ratio->denominators, names, count);
        if (above < count && below < count)
            join_sides(plan, events, count, &events[above], &events[below]);
    }
    for (unsigned i = 0; i < count; i++)
        for (unsigned group = 0; !groups_with(plan, &events[i]); group++)
            place(plan, group, &events[i]);
    restore_order(plan, events, count);
}
