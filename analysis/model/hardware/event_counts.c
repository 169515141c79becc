#include "analysis/model/hardware/event_counts.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/names.h"

/* A figure is weak if more than this share of its time is guessed, or is in threads without the event. */
#define MAX_UNSEEN_SHARE 0.2

#define NO_EVENT MAX_RUN_EVENTS

static unsigned find_event(const struct event_counts *counts, const char *name)
{
    for (unsigned i = 0; i < counts->event_count; i++)
        if (!g_ascii_strcasecmp(counts->events[i].name, name))
            return i;
    return NO_EVENT;
}

/* Page faults, switches and migrations, which do not grow with the instructions that are run. */
static bool is_kernel_event(const char *name)
{
    return g_regex_match_simple("FAULTS|SWITCHES|MIGRATIONS|\\bCS\\b", name, G_REGEX_CASELESS, 0);
}

/* The rows of `events` for one set. */
struct set {
    const struct events_row *first_copies[MAX_RUN_EVENTS]; /* by place in counts->events; NULL if absent */
    struct {
        const struct events_row *above, *below;
    } sides[EVENT_RATIO_COUNT];
};

static unsigned place_of_event(const struct event_counts *counts, const struct run *run,
                               const struct events_row *row)
{
    bool is_sound = row && row->set && row->slot < MAX_EVENTS && row->group < MAX_EVENTS;
    return is_sound ? find_event(counts, run_text(run, row->name)) : NO_EVENT;
}

static void list_events(struct event_counts *counts, const struct run *run, enum mode mode)
{
    FOR_EACH_ROW (run, events, row) {
        const char *name = row->set ? run_text(run, row->name) : "";
        if (*name && find_event(counts, name) == NO_EVENT && counts->event_count < MAX_RUN_EVENTS)
            counts->events[counts->event_count++] = (struct counted_event){
                .name = name,
                .period = row->period,
                .is_distorted = (mode == MODE_COUNT || mode == MODE_FULL) && !is_kernel_event(name)};
        unsigned place = place_of_event(counts, run, row);
        if (place != NO_EVENT)
            counts->events[place].is_multiplexed |= row->multiplexed != 0;
    }
    g_autofree bool *is_seen = g_new0(bool, ROW_COUNT(run, events) + 1);
    FOR_EACH_ROW (run, counts, row) {
        for (unsigned slot = 0; slot < MAX_EVENTS; slot++) {
            const struct events_row *event =
                row->values[slot] ? FIND_ROW(run, events, .set = row->set, .slot = slot) : NULL;
            if (event)
                is_seen[event - ROWS(run, events)] = true;
        }
    }
    FOR_EACH_ROW (run, events, row) {
        unsigned place = place_of_event(counts, run, row);
        if (place != NO_EVENT)
            counts->events[place].has_advanced |= is_seen[row - ROWS(run, events)];
    }
}

static void choose_sides(struct event_counts *counts)
{
    const char *names[MAX_RUN_EVENTS];
    for (unsigned i = 0; i < counts->event_count; i++)
        names[i] = counts->events[i].has_advanced ? counts->events[i].name : "";
    for (unsigned ratio = 0; ratio < EVENT_RATIO_COUNT; ratio++) {
        counts->sides[ratio].above = event_choose(event_ratios[ratio].numerators, names, counts->event_count);
        counts->sides[ratio].below =
            event_choose(event_ratios[ratio].denominators, names, counts->event_count);
    }
}

/* A ratio takes the copies of its sides that ran together, if there are any. */
static struct set *read_set(const struct event_counts *counts, const struct run *run, uint64_t name)
{
    struct set *set = g_new0(struct set, 1);
    const struct events_row *rows[MAX_EVENTS];
    unsigned places[MAX_EVENTS];
    for (unsigned slot = MAX_EVENTS; slot-- > 0;) {
        rows[slot] = FIND_ROW(run, events, .set = name, .slot = slot);
        places[slot] = place_of_event(counts, run, rows[slot]);
        if (places[slot] != NO_EVENT)
            set->first_copies[places[slot]] = rows[slot];
    }
    for (unsigned ratio = 0; ratio < EVENT_RATIO_COUNT; ratio++) {
        for (unsigned i = 0; i < MAX_EVENTS * MAX_EVENTS; i++) {
            unsigned above = i / MAX_EVENTS, below = i % MAX_EVENTS;
            if (places[above] == NO_EVENT || places[above] != counts->sides[ratio].above ||
                places[below] == NO_EVENT || places[below] != counts->sides[ratio].below ||
                (set->sides[ratio].above && rows[above]->group != rows[below]->group))
                continue;
            set->sides[ratio].above = rows[above];
            set->sides[ratio].below = rows[below];
        }
    }
    return set;
}

static struct count_group *group_of(struct event_counts *counts, GHashTable *groups, const struct run *run,
                                    const struct counts_row *row, enum split split)
{
    struct named_place code = place_of_code(run, row->code);
    struct count_place place = {.function = code.function_id,
                                .loop = split == SPLIT_LOOP ? code.loop_id : 0,
                                .path = split == SPLIT_PATH ? row->path : 0,
                                .rank = split & (SPLIT_RANK | SPLIT_THREAD) ? row->rank : 0,
                                .thread = split == SPLIT_THREAD ? row->thread : 0};
    struct count_group **group =
        SLOT(groups, struct count_group *, place.function, place.loop, place.path, place.rank, place.thread);
    if (!*group) {
        *group = g_new(struct count_group, 1);
        **group = (struct count_group){place, row->code,
                                       .tallies = g_new0(struct event_tally, counts->event_count + 1)};
        g_ptr_array_add(counts->groups, *group);
    }
    return *group;
}

static double cpu_ns_of_threads(const struct report *report)
{
    double cpu_ns = 0;
    FOR_EACH_ROW (report->run, threads, thread)
        cpu_ns += report_keeps(report, thread->rank, thread->thread) ? (double)thread->cpu_ns : 0;
    return cpu_ns;
}

static void destroy_group(void *group)
{
    g_free(((struct count_group *)group)->tallies);
    g_free(group);
}

static void add_row(const struct event_counts *counts, struct count_group *group, struct turns *turns,
                    const struct set *set, const struct counts_row *row)
{
    group->samples += (double)row->samples;
    for (unsigned event = 0; event < counts->event_count; event++)
        if (set->first_copies[event])
            turns_add(turns, row, set->first_copies[event], &group->tallies[event]);
    for (unsigned ratio = 0; ratio < EVENT_RATIO_COUNT; ratio++) {
        if (!set->sides[ratio].above)
            continue;
        turns_add(turns, row, set->sides[ratio].above, &group->quotients[ratio].above);
        turns_add(turns, row, set->sides[ratio].below, &group->quotients[ratio].below);
        group->quotients[ratio].is_from_two_groups |=
            set->sides[ratio].above->group != set->sides[ratio].below->group;
    }
}

struct event_counts *event_counts_create(struct report *report, enum split split)
{
    const struct run *run = report->run;
    struct event_counts *counts = g_new0(struct event_counts, 1);
    counts->groups = g_ptr_array_new_with_free_func(destroy_group);
    list_events(counts, run, report_facts(report)->mode);
    choose_sides(counts);
    counts->has_turns = turns_are_known(run);
    counts->total.tallies = g_new0(struct event_tally, counts->event_count + 1);
    g_autoptr(GHashTable) groups = slots_create();
    g_autoptr(GHashTable) sets = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    struct turns *turns = turns_create(run);
    double counted_ns = 0;
    FOR_EACH_ROW (run, counts, row) {
        if (!report_keeps(report, row->rank, row->thread))
            continue;
        if (!g_hash_table_contains(sets, &row->set))
            g_hash_table_insert(sets, (void *)&row->set, read_set(counts, run, row->set));
        const struct set *set = g_hash_table_lookup(sets, &row->set);
        add_row(counts, group_of(counts, groups, run, row, split), turns, set, row);
        add_row(counts, &counts->total, turns, set, row);
        counted_ns += (double)row->time_ns;
    }
    turns_destroy(turns);
    counts->coverage = share_of(counted_ns, cpu_ns_of_threads(report));
    return counts;
}

void event_counts_destroy(struct event_counts *counts)
{
    g_ptr_array_unref(counts->groups);
    g_free(counts->total.tallies);
    g_free(counts);
}

bool event_counts_had_no_turn(const struct event_tally *tally)
{
    return tally->missed_ns > 0 && tally->running_ns == 0;
}

static enum basis basis_of_tally(const struct event_counts *counts, const struct count_group *group,
                                 unsigned event, const struct event_tally *tally)
{
    const struct counted_event *counted = &counts->events[event];
    if (counts->total.tallies[event].value == 0 || event_counts_had_no_turn(tally))
        return BASIS_UNAVAILABLE;
    double enabled_ns = tally->running_ns + tally->missed_ns;
    if (counted->is_distorted || (counted->is_multiplexed && !counts->has_turns) ||
        tally->guessed_ns > MAX_UNSEEN_SHARE * enabled_ns ||
        tally->samples < (1 - MAX_UNSEEN_SHARE) * group->samples)
        return BASIS_WEAK;
    if (group == &counts->total && tally->missed_ns <= MAX_UNSEEN_SHARE * enabled_ns)
        return BASIS_SAMPLED;
    double samples = counted->period ? tally->value / (double)counted->period : tally->samples;
    return basis_of_samples(samples * (1 - share_or_zero(tally->missed_ns, enabled_ns)));
}

enum basis event_counts_basis(const struct event_counts *counts, const struct count_group *group,
                              unsigned event)
{
    return basis_of_tally(counts, group, event, &group->tallies[event]);
}

double event_counts_ratio(const struct event_counts *counts, const struct count_group *group, unsigned ratio,
                          enum basis *basis)
{
    const struct count_quotient *quotient = &group->quotients[ratio];
    if (quotient->below.value == 0)
        return NAN;
    *basis = basis_worst(basis_of_tally(counts, group, counts->sides[ratio].above, &quotient->above),
                         basis_of_tally(counts, group, counts->sides[ratio].below, &quotient->below));
    /* Sides that took turns apart saw different moments, and their errors do not cancel. */
    if (quotient->is_from_two_groups && quotient->above.missed_ns + quotient->below.missed_ns > 0)
        *basis = basis_worst(*basis, BASIS_WEAK);
    return *basis == BASIS_UNAVAILABLE ? NAN : quotient->above.value / quotient->below.value;
}
