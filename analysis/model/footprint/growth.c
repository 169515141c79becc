#include "analysis/model/footprint/growth.h"

#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"

/* A shorter history, of under 0.6 s, may be all start-up. */
#define LEAST_READINGS (HISTORY_READINGS / 2)

/* Each of the run's last three quarters must add this much of their mean. */
#define STEADY_SHARE 0.3

/* Clearing up takes at most one part in this many of the readings. */
#define CLEARING_UP_PARTS 6

/* Less is lost in the program's other memory. */
#define LEAST_GROWTH_BYTES (2 << 20)
#define LEAST_GROWTH_SHARE 0.02
#define LEAST_SAMPLES 12

/* An array that doubles when it is full asks twice after the first quarter. */
#define DOUBLINGS 2

/* The rank's resident size must show this much of the holder's growth. Else its blocks were freed unseen. */
#define SHOWN_SHARE 0.25

struct series {
    double bytes[HISTORY_READINGS];
    unsigned count;
};

struct holder_history {
    const struct holder_name *name;
    const struct memory_ranks_row *rank;
    struct series asked, resident;
    double samples;
};

static void add_series(struct series *series, const uint64_t *bytes, uint64_t readings)
{
    series->count = (unsigned)MIN(readings, HISTORY_READINGS);
    for (unsigned i = 0; i < series->count; i++)
        series->bytes[i] += (double)bytes[i];
}

/* At each reading, what is never given back afterwards. The last ones are left out if the program was
 * clearing up. */
static struct series floor_of(struct series series)
{
    unsigned last = series.count - 1, highest = last;
    for (unsigned i = last; i-- > last - series.count / CLEARING_UP_PARTS;)
        highest = series.bytes[i] > series.bytes[highest] ? i : highest;
    if (series.bytes[last] < series.bytes[highest] / 2)
        series.count = highest + 1;
    else
        series.count -= series.bytes[last] < series.bytes[last - 1];
    for (unsigned i = series.count - 1; i-- > 0;)
        series.bytes[i] = MIN(series.bytes[i], series.bytes[i + 1]);
    return series;
}

static unsigned end_of_quarter(const struct series *series, unsigned quarter)
{
    return (series->count * quarter + 2) / 4 - 1;
}

static double rise_in(const struct series *series, unsigned from_quarter, unsigned to_quarter)
{
    return series->bytes[end_of_quarter(series, to_quarter)] -
           series->bytes[end_of_quarter(series, from_quarter)];
}

struct stretch {
    unsigned from, to;
    double seconds;
};

/* The last three quarters, less a time at either end in which the growth had not begun or was over. */
static struct stretch rising_stretch(const struct series *floor, const struct memory_ranks_row *rank)
{
    unsigned from = end_of_quarter(floor, 1), to = end_of_quarter(floor, 4);
    unsigned first_step = 0, last_step = 0, longest_still = 0;
    for (unsigned i = from + 1; i <= to; i++)
        if (floor->bytes[i] > floor->bytes[i - 1]) {
            longest_still = first_step ? MAX(longest_still, i - last_step - 1) : 0;
            first_step = first_step ? first_step : i;
            last_step = i;
        }
    if (last_step > first_step + 1) {
        from = first_step - from - 1 > longest_still ? first_step : from;
        /* Steady growth has filled only a part of its last step. */
        to = to - last_step > longest_still ? last_step - !longest_still : to;
    }
    return (struct stretch){from, to, (to - from) * (double)rank->spacing_ns / 1e9};
}

static double pace_in(const struct series *series, struct stretch stretch)
{
    return (series->bytes[MIN(stretch.to, series->count - 1)] - series->bytes[stretch.from]) /
           stretch.seconds;
}

static unsigned count_steps(const struct series *floor)
{
    unsigned steps = 0;
    for (unsigned i = end_of_quarter(floor, 1) + 1; i < floor->count; i++)
        steps += floor->bytes[i] > floor->bytes[i - 1];
    return steps;
}

/* It has stood still for longer than it ever did between two steps, as after a long start-up. */
static bool has_settled(const struct series *floor)
{
    unsigned still = 0, longest = 0;
    for (unsigned i = end_of_quarter(floor, 1) + 1; i < floor->count; i++) {
        longest = floor->bytes[i] > floor->bytes[i - 1] ? MAX(longest, still) : longest;
        still = floor->bytes[i] > floor->bytes[i - 1] ? 0 : still + 1;
    }
    return still > longest + 1;
}

static bool keeps_rising(const struct series *floor, double least_bytes)
{
    double bytes = rise_in(floor, 1, 4);
    for (unsigned quarter = 1; quarter < 4; quarter++)
        if (rise_in(floor, quarter, quarter + 1) < STEADY_SHARE * bytes / 3)
            return false;
    return bytes >= least_bytes && !has_settled(floor);
}

static double resident_bytes_per_s(const struct memory_ranks_row *rank)
{
    if (rank->readings < LEAST_READINGS || !rank->spacing_ns)
        return 0;
    struct series series = {0};
    add_series(&series, rank->resident_bytes, rank->readings);
    series = floor_of(series);
    return pace_in(&series, rising_stretch(&series, rank));
}

static bool find_growth(const struct run *run, const struct holder_history *history, struct growth *growth)
{
    const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = history->rank->rank);
    if (!rank || (history->samples > 0 && history->samples < LEAST_SAMPLES))
        return false;
    double least_bytes = MAX(LEAST_GROWTH_BYTES, LEAST_GROWTH_SHARE * (double)rank->peak_memory_bytes);
    struct series asked = floor_of(history->asked), resident = floor_of(history->resident);
    const struct series *rising = keeps_rising(&asked, least_bytes) ? &asked : NULL;
    if (!rising && count_steps(&asked) >= DOUBLINGS && keeps_rising(&resident, least_bytes))
        rising = &resident;
    if (!rising)
        return false;
    struct stretch stretch = rising_stretch(rising, history->rank);
    *growth = (struct growth){.name = history->name,
                              .rank = rank->rank,
                              .from_bytes = rising->bytes[stretch.from],
                              .to_bytes = rising->bytes[stretch.to],
                              .seconds = stretch.seconds,
                              .resident_bytes_per_s = MAX(pace_in(&resident, stretch), 0),
                              .samples = history->samples};
    growth->bytes_per_s = (growth->to_bytes - growth->from_bytes) / growth->seconds;
    return resident_bytes_per_s(history->rank) >= SHOWN_SHARE * growth->resident_bytes_per_s;
}

static void add_outlook(const struct run *run, struct growth *growth)
{
    const struct memory_ranks_row *own = FIND_ROW(run, memory_ranks, .rank = growth->rank);
    uint64_t host = FIND_ROW(run, ranks, .rank = growth->rank)->host;
    double bytes_per_s = 0;
    FOR_EACH_ROW (run, memory_ranks, other) {
        const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = other->rank);
        bytes_per_s += rank && rank->host == host ? resident_bytes_per_s(other) : 0;
    }
    growth->room_bytes = (double)own->room_bytes;
    growth->is_limited = own->is_limited;
    growth->left_s = own->room_bytes && bytes_per_s > 0 ? (double)own->free_bytes / bytes_per_s : NAN;
}

static int fastest_first(const void *left, const void *right)
{
    const struct growth *a = left, *b = right;
    return compare_falling(a->bytes_per_s, b->bytes_per_s);
}

static void gather_histories(struct report *report, GHashTable *by_holder, GPtrArray *histories)
{
    FOR_EACH_ROW (report->run, memory_histories, row) {
        const struct memory_ranks_row *rank = FIND_ROW(report->run, memory_ranks, .rank = row->rank);
        if (!rank || rank->readings < LEAST_READINGS || !rank->spacing_ns ||
            !report_keeps_rank(report, row->rank))
            continue;
        const struct holder_name *name = HOLDER_NAME(report, row);
        struct holder_history *history = SLOT(by_holder, struct holder_history, row->rank, (uintptr_t)name);
        if (!history->name)
            g_ptr_array_add(histories, history);
        history->name = name;
        history->rank = rank;
        history->samples += (double)row->samples;
        add_series(&history->asked, row->asked_bytes, rank->readings);
        add_series(&history->resident, row->resident_bytes, rank->readings);
    }
}

static void *create_growths(struct report *report)
{
    g_autoptr(GHashTable) by_holder = slots_create();
    g_autoptr(GHashTable) by_name = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) histories = g_ptr_array_new();
    gather_histories(report, by_holder, histories);
    GPtrArray *growths = g_ptr_array_new_with_free_func(g_free);
    FOR_EACH_IN (histories, const struct holder_history, history) {
        struct growth found, *growth = g_hash_table_lookup(by_name, history->name);
        if (!find_growth(report->run, history, &found))
            continue;
        if (!growth) {
            g_ptr_array_add(growths, growth = g_new0(struct growth, 1));
            g_hash_table_insert(by_name, (void *)history->name, growth);
        }
        found.ranks = ++growth->ranks;
        *growth = found.bytes_per_s > growth->bytes_per_s ? found : *growth;
    }
    FOR_EACH_IN (growths, struct growth, growth)
        add_outlook(report->run, growth);
    sort_items(growths, fastest_first);
    return growths;
}

const GPtrArray *report_growths(struct report *report)
{
    static const struct model_kind kind = {create_growths, (GDestroyNotify)g_ptr_array_unref};
    return report_model(report, &kind);
}

char *growth_describe(const struct growth *growth)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "grows by %s%s a second", growth->samples > 0 ? "about " : "",
                    READABLE(growth->bytes_per_s, UNIT_BYTES));
    if (!isnan(growth->left_s))
        g_string_append_printf(text, "; at the job's pace, the %s %s would be used up in another %s",
                               growth->is_limited ? "job's limit of" : "node's",
                               READABLE(growth->room_bytes, UNIT_BYTES),
                               READABLE(growth->left_s, UNIT_SECONDS));
    return g_string_free(text, FALSE);
}
