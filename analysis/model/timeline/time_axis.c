#include "analysis/model/timeline/time_axis.h"

#include "analysis/base/units.h"
#include "common/quantity.h"

/* Keeps the arithmetic on times from overflowing, whatever a profile holds. */
#define LATEST_NS (UINT64_C(1) << 62)

static uint64_t end_of_rank_ns(const struct ranks_row *rank)
{
    return MIN(MIN(rank->start_ns, LATEST_NS) + MIN(rank->elapsed_ns, LATEST_NS), LATEST_NS);
}

static bool has_width(const struct run *run, uint64_t width_ns)
{
    bool is_found = false;
    FOR_EACH_ROW (run, timeline_times, row)
        is_found |= interval_width_ns(row->interval) == width_ns;
    FOR_EACH_ROW (run, timeline_memory, row)
        is_found |= interval_width_ns(row->interval) == width_ns;
    FOR_EACH_ROW (run, timeline_energy, row)
        is_found |= interval_width_ns(row->interval) == width_ns;
    return is_found;
}

struct time_axis time_axis_of(const struct run *run)
{
    struct time_axis axis = {.start_ns = MIN(run_start_ns(run), LATEST_NS)};
    axis.end_ns = axis.start_ns + 1;
    FOR_EACH_ROW (run, ranks, rank)
        axis.end_ns = MAX(axis.end_ns, end_of_rank_ns(rank));
    axis.width_ns = interval_width_for(axis.start_ns, axis.end_ns);
    /* A reading just after a rank's end may have doubled its width once more. */
    axis.width_ns *= has_width(run, 2 * axis.width_ns) ? 2 : 1;
    axis.end = axis.count = (axis.end_ns - 1 - (axis.start_ns & -axis.width_ns)) / axis.width_ns + 1;
    return axis;
}

size_t time_axis_find(const struct time_axis *axis, uint64_t interval)
{
    uint64_t index = (interval - (axis->start_ns & -axis->width_ns)) / axis->width_ns;
    if (!interval || interval_width_ns(interval) > axis->width_ns || index > axis->count)
        return axis->count;
    return MIN(index, axis->count - 1);
}

uint64_t time_axis_edge_ns(const struct time_axis *axis, size_t index)
{
    return CLAMP((axis->start_ns & -axis->width_ns) + index * axis->width_ns, axis->start_ns, axis->end_ns);
}

double time_axis_edge_s(const struct time_axis *axis, size_t index)
{
    return (double)(time_axis_edge_ns(axis, index) - axis->start_ns) / 1e9;
}

uint64_t time_axis_life_ns(const struct time_axis *axis, const struct ranks_row *rank, size_t first,
                           size_t end)
{
    uint64_t from_ns = MAX(time_axis_edge_ns(axis, first), rank->start_ns);
    uint64_t until_ns = MIN(time_axis_edge_ns(axis, end), end_of_rank_ns(rank));
    return until_ns > from_ns ? until_ns - from_ns : 0;
}

static size_t nearest_edge(const struct time_axis *axis, uint64_t since_start_ns)
{
    uint64_t wall_ns = axis->start_ns + MIN(since_start_ns, axis->end_ns - axis->start_ns);
    size_t index = 0;
    while (index < axis->count &&
           wall_ns > time_axis_edge_ns(axis, index) / 2 + time_axis_edge_ns(axis, index + 1) / 2)
        index++;
    return index;
}

/* Leaves `ns` alone if the option was not given. */
static bool read_time(const struct report *report, const char *option, uint64_t *ns, GError **error)
{
    const char *text = report_option(report, option);
    return !text || quantity_parse_time(text, ns) ||
           report_refuse_usage(error, "--%s %s: give a time from the run's start, such as 2.5, 500ms or 10m",
                               option, text);
}

static bool read_limits(const struct report *report, uint64_t *from_ns, uint64_t *to_ns, GError **error)
{
    *from_ns = 0;
    *to_ns = LATEST_NS;
    if (!read_time(report, "from", from_ns, error) || !read_time(report, "to", to_ns, error))
        return false;
    return *from_ns < *to_ns || !report_option(report, "to") ||
           report_refuse_usage(error, "--to %s is not after %s%s", report_option(report, "to"),
                               *from_ns ? "--from " : "the run's start",
                               *from_ns ? report_option(report, "from") : "");
}

bool time_axis_choose(struct time_axis *axis, const struct report *report, GError **error)
{
    uint64_t from_ns, to_ns, length_ns = axis->end_ns - axis->start_ns;
    if (!read_limits(report, &from_ns, &to_ns, error))
        return false;
    if (from_ns >= length_ns)
        return report_refuse_usage(error, "--from %s: run %s ended after %s", report_option(report, "from"),
                                   report->run->id, READABLE((double)length_ns / 1e9, UNIT_SECONDS));
    axis->first = nearest_edge(axis, from_ns);
    axis->end = to_ns >= length_ns ? axis->count : nearest_edge(axis, to_ns);
    if (axis->first == axis->end) {
        uint64_t middle_ns = axis->start_ns + (from_ns + MIN(to_ns, length_ns)) / 2;
        axis->first = MIN(time_axis_find(axis, middle_ns | 1), axis->count - 1);
        axis->end = axis->first + 1;
    }
    return true;
}

static bool lacks_any_cell(const struct run *run, enum table_id table)
{
    for (size_t cell = 0; cell < table_schemas[table].row_cells; cell++)
        if (run_lacks_cell(run, table, cell))
            return true;
    return false;
}

const char *time_axis_missing(const struct report *report)
{
    const struct run *run = report->run;
    if (!ROW_COUNT(run, timeline_times) && !ROW_COUNT(run, timeline_memory))
        return ROW_COUNT(run, samples)
                   ? "The profile has no timeline: it is from a release that recorded none."
                   : "The run has no timeline: it was too short.";
    if (RUN_LACKS(run, ranks, start_ns) || RUN_LACKS(run, ranks, elapsed_ns) ||
        RUN_LACKS(run, threads, role) || lacks_any_cell(run, TABLE_timeline_times) ||
        lacks_any_cell(run, TABLE_timeline_work) || lacks_any_cell(run, TABLE_timeline_memory) ||
        lacks_any_cell(run, TABLE_timeline_energy))
        return "The profile lacks a column that the timeline rests on.";
    if (run->folded && (report->rank != EVERY_ID || report->by == SPLIT_RANK))
        return "A run of this size keeps its timeline only as a sum over all ranks. Report on the files of "
               "the "
               "ranks in question.";
    bool wants_worker = report->by == SPLIT_THREAD || (report->thread != EVERY_ID && report->thread != 0);
    FOR_EACH_ROW (run, timeline_times, row)
        if (wants_worker && row->thread >= POOL_OPENMP && report_keeps_rank(report, row->rank))
            return "A rank with this many threads keeps the timeline of all but thread 0 only as a sum.";
    return NULL;
}

bool time_axis_is_limited(const struct report *report)
{
    return report_option(report, "from") || report_option(report, "to");
}

static bool check(const struct report *report, GError **error)
{
    uint64_t from_ns, to_ns;
    return read_limits(report, &from_ns, &to_ns, error);
}

static const struct report_option options[] = {
    {"from", "TIME", "Leave out what came before TIME, as 2.5, 500ms or 10m from the run's start"},
    {"to", "TIME", "Leave out what came after it"},
    {0}};

const struct option_group time_axis_options = {
    "part", "A part of the run, for the views summary, functions, modules and timeline:", options, check};
