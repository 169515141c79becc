#include "libcollect/protocol/interval_rows.h"

#include "profile/tables/ids.h"

/* A partner in another function, or in another module, must be this many times lighter to be preferred. */
#define OTHER_FUNCTION_PENALTY 4
#define OTHER_MODULE_PENALTY 32

#define ROW_KINDS (2 * ACTIVITY_COUNT)

static void add_sums(struct timeline_times_row *row, const struct timeline_times_row *added)
{
    row->samples += added->samples;
    row->time_ns += added->time_ns;
    row->kernel_ns += added->kernel_ns;
    row->blocked_ns += added->blocked_ns;
    row->preempted_ns += added->preempted_ns;
    row->traced_ns += added->traced_ns;
}

bool interval_rows_put(struct timeline_times_row *const *rows, size_t count,
                       const struct timeline_times_row *added)
{
    for (size_t i = 0; i < count; i++) {
        struct timeline_times_row *row = rows[i];
        if (!row->interval)
            *row = *added;
        else if (row->code == added->code && row->path == added->path && row->activity == added->activity)
            add_sums(row, added);
        else
            continue;
        return true;
    }
    return false;
}

/* Only rows of one kind are joined: a wait must not accuse a function that never blocked. */
static unsigned kind_of(const struct timeline_times_row *row)
{
    return 2 * (unsigned)(row->activity % ACTIVITY_COUNT) + (row->blocked_ns != 0);
}

static void join(struct timeline_times_row *row, const struct timeline_times_row *other)
{
    uint64_t other_ns = interval_row_ns(other), both_ns = interval_row_ns(row) + other_ns;
    uint64_t lot = id_mix(both_ns ^ row->path ^ row->interval, other_ns ^ other->code);
    if (both_ns && lot % both_ns < other_ns) {
        row->code = other->code;
        row->path = other->path;
    }
    add_sums(row, other);
}

/* The index of the lightest row that has another of its kind; `count` stands for the added one. */
static size_t find_lightest(struct timeline_times_row *const *rows, size_t count,
                            const struct timeline_times_row *added)
{
    unsigned char of_kind[ROW_KINDS] = {0};
    for (size_t i = 0; i <= count; i++)
        of_kind[kind_of(i < count ? rows[i] : added)]++;
    size_t lightest = SIZE_MAX;
    uint64_t least_ns = UINT64_MAX;
    for (size_t i = 0; i <= count; i++) {
        const struct timeline_times_row *row = i < count ? rows[i] : added;
        if (of_kind[kind_of(row)] > 1 && interval_row_ns(row) <= least_ns) {
            lightest = i;
            least_ns = interval_row_ns(row);
        }
    }
    return lightest;
}

static uint64_t joining_cost(const struct timeline_times_row *light, const struct timeline_times_row *partner)
{
    if (partner == light || kind_of(partner) != kind_of(light))
        return UINT64_MAX;
    return interval_row_ns(partner) * (partner->code == light->code ? 1
                                       : code_module(partner->code) == code_module(light->code)
                                           ? OTHER_FUNCTION_PENALTY
                                           : OTHER_MODULE_PENALTY);
}

void interval_rows_squeeze(struct timeline_times_row *const *rows, size_t count,
                           const struct timeline_times_row *added)
{
    size_t lightest = find_lightest(rows, count, added);
    if (lightest == SIZE_MAX)
        return;
    const struct timeline_times_row *light = lightest < count ? rows[lightest] : added;
    struct timeline_times_row *partner = NULL;
    uint64_t least_cost = joining_cost(light, added);
    for (size_t i = 0; i < count; i++) {
        uint64_t cost = joining_cost(light, rows[i]);
        if (cost < least_cost) {
            partner = rows[i];
            least_cost = cost;
        }
    }
    if (partner)
        join(partner, light);
    if (lightest < count && partner)
        *rows[lightest] = *added;
    else if (lightest < count)
        join(rows[lightest], added);
}
