/* A verdict in sentences. */
#include "analysis/base/numbers.h"
#include "analysis/base/units.h"
#include "analysis/model/calls/allocation_sites.h"
#include "analysis/model/calls/side_times.h"
#include "analysis/model/cost/verdict.h"
#include "analysis/model/program/variable_names.h"
#include "common/arrays.h"

#define NOTABLE_LIMIT_SHARE 0.25
#define NOTABLE_PATH_SHARE 0.05
#define SATURATED_SHARE 0.6 /* of a roof */

static const struct {
    const char *name, *phrase;
} words[LIMIT_COUNT] = {
    [LIMIT_UNKNOWN] = {"unknown", "a cause that was not found"},
    [LIMIT_THROUGHPUT] = {"throughput", "instruction throughput"},
    [LIMIT_DIVIDES] = {"divides", "divisions and square roots"},
    [LIMIT_CHAIN] = {"dependency-chain", "a chain of dependent instructions"},
    [LIMIT_BANDWIDTH + FROM_L2] = {"l2-bandwidth", "the bandwidth of the L2"},
    [LIMIT_BANDWIDTH + FROM_L3] = {"l3-bandwidth", "the bandwidth of the L3"},
    [LIMIT_BANDWIDTH + FROM_MEMORY] = {"memory-bandwidth", "memory bandwidth"},
    [LIMIT_LATENCY] = {"miss-latency", "the latency of cache misses"},
    [LIMIT_TLB] = {"tlb-misses", "TLB misses"},
    [LIMIT_CONFLICTS] = {"cache-conflicts", "conflicts in the cache's sets"},
    [LIMIT_SHARING] = {"sharing", "lines that move between cores"},
    [LIMIT_SUBNORMALS] = {"denormals", "subnormal numbers"},
    [LIMIT_KERNEL] = {"kernel", "the kernel"},
    [LIMIT_CALLS] = {"calls", "calls into libraries"},
    [LIMIT_IO] = {"io", "I/O"},
};

const char *limit_name(enum limit limit)
{
    return words[limit].name;
}

const char *limit_phrase(enum limit limit)
{
    return words[limit].phrase;
}

static void describe_bandwidth(GString *text, struct report *report, const struct verdict *verdict)
{
    struct cost_levels levels = cost_levels_of(report, false);
    enum line_source source = (enum line_source)(verdict->bound - LIMIT_BANDWIDTH);
    size_t level = 0;
    while (level + 1 < levels.count && cost_levels_source(&levels, level) != source)
        level++;
    const struct line_demands *lines = &verdict->demands.lines[level];
    const struct prices *prices = &verdict->prices;
    double line_bytes = levels.targets[level].line_bytes;
    double fetches =
        lines->fetches + (source == FROM_L2 ? 0 : (SPARSE_LINES - 1) * lines->misses[MISS_SPARSE]);
    g_string_append_printf(
        text, ", at %s for each thread",
        READABLE((fetches + lines->writebacks) * line_bytes / verdict->own_s, UNIT_BYTES_PER_SECOND));
    if (fetches > (1 + NOTABLE_LIMIT_SHARE) * lines->fetches)
        g_string_append(text, " with the lines that it skips");
    double least_ns = (fetches * prices->ns[PRICE_L2_STREAM + source] +
                       lines->writebacks * prices->ns[PRICE_L2_WRITEBACK + source]) *
                      line_bytes / LINE_BYTES;
    double drawn = least_ns / (verdict->own_s * 1e9);
    if (prices->sources[PRICE_L2_STREAM + source] != PRICED_TYPICALLY && drawn < 1)
        g_string_append_printf(text, ", or %.0f %% of the roof", 100 * drawn);
    else if (prices->sources[PRICE_L2_STREAM + source] != PRICED_TYPICALLY)
        g_string_append(text, ", which is all that the roof allows");
    double others = -verdict->shares[verdict->bound];
    for (enum limit limit = LIMIT_BANDWIDTH; limit < LIMIT_LATENCY; limit++)
        others += verdict->shares[limit];
    if (drawn < SATURATED_SHARE && others >= NOTABLE_PATH_SHARE)
        g_string_append(text, ", together with the traffic at the other levels");
    g_string_append(text, drawn >= SATURATED_SHARE ? "; only moving fewer bytes will help"
                                                   : "; moving fewer bytes would help");
}

static void describe_blocks(GString *text, struct report *report, const struct access_group *group)
{
    g_autofree uint64_t *codes = g_new(uint64_t, group->members->len);
    for (guint i = 0; i < group->members->len; i++)
        codes[i] = g_array_index(group->members, struct group_member, i).place.code;
    const struct allocation_site *site = allocation_site_touched_by(report, codes, group->members->len);
    if (site && site->line)
        g_string_append_printf(text, ", about %s blocks of %s that are allocated one by one at %s:%u",
                               READABLE(site->allocations, UNIT_COUNT),
                               READABLE(round(site->bytes / site->allocations), UNIT_BYTES),
                               without_folders(site->file), site->line);
}

/* Names the array with most fetches beyond the first level, if they matter. */
static void describe_data(GString *text, struct report *report, const struct verdict *verdict)
{
    struct cost_levels levels = cost_levels_of(report, false);
    const struct access_group *busiest = NULL;
    double most_ns = 0;
    FOR_EACH_IN (verdict->lead->groups, const struct access_group, group) {
        struct demands demands = {0};
        demands_add_group(&demands, report, group, &levels);
        struct terms terms = demands_terms(&demands, &levels, &verdict->prices);
        if (terms_total_ns(&terms, NULL) > most_ns) {
            most_ns = terms_total_ns(&terms, NULL);
            busiest = group;
        }
    }
    const char *variable = busiest && verdict_memory_share(verdict) >= NOTABLE_LIMIT_SHARE
                               ? variable_of_group(report, busiest)
                               : NULL;
    if (!variable)
        return;
    g_string_append_printf(text, " The data that costs most is `%s`", variable);
    if (busiest->object->kind == OBJECT_OTHER)
        describe_blocks(text, report, busiest);
    g_string_append_c(text, '.');
}

static void describe_chain(GString *text, const struct chain *chain)
{
    static const char *const kinds[] = {[CHAIN_COUNTER] = "index", [CHAIN_INTEGER_SUM] = "sum",
                                        [CHAIN_SUM] = "sum",       [CHAIN_EXTREME] = "minimum or maximum",
                                        [CHAIN_CHASE] = "load",    [CHAIN_RECURRENCE] = "result"};
    if (chain->trip_ns > 0)
        g_string_append_printf(text, ": each trip, as compiled, waits %s for the %s of the one before",
                               READABLE(chain->trip_ns / 1e9, UNIT_SECONDS), kinds[chain->kind]);
}

/* Samples stray between a short function and its caller, which can give a rate that no core has. */
static void describe_throughput(GString *text, const struct verdict *verdict)
{
    double each_ns = verdict->own_s * 1e9 / verdict->demands.instructions;
    if (each_ns >= verdict->prices.ns[PRICE_INSTRUCTION])
        g_string_append_printf(text, ", at %.1f instructions in a nanosecond", 1 / each_ns);
    g_string_append(text, verdict_memory_share(verdict) >= NOTABLE_LIMIT_SHARE
                              ? "; fewer or wider instructions would help"
                              : "; only fewer or wider instructions will help");
}

static void describe_bound(GString *text, struct report *report, const struct verdict *verdict)
{
    struct side_times side = side_times_of(report, verdict->lead->code);
    if (verdict->bound >= LIMIT_BANDWIDTH && verdict->bound < LIMIT_LATENCY)
        describe_bandwidth(text, report, verdict);
    else if (verdict->bound == LIMIT_THROUGHPUT)
        describe_throughput(text, verdict);
    else if (verdict->bound == LIMIT_CHAIN)
        describe_chain(text, &loop_code_of(report, verdict->lead)->chains.longest);
    else if (verdict->bound == LIMIT_KERNEL && side.page_faults > 0)
        g_string_append_printf(text, ", with %s page faults", READABLE(round(side.page_faults), UNIT_COUNT));
    else if (verdict->bound == LIMIT_CALLS && side.busiest)
        g_string_append_printf(text, ", mostly to %s", side.busiest);
    else if (verdict->bound == LIMIT_IO && side.busiest)
        g_string_append_printf(text, ", mostly in %s", side.busiest);
}

char *verdict_describe(struct report *report, const struct verdict *verdict)
{
    GString *text = g_string_new(NULL);
    if (verdict->bound == LIMIT_UNKNOWN) {
        g_string_printf(
            text, "The cause was not found: the limits that spot knows account for %.0f %% of the time.",
            100 * verdict->explained);
        if (verdict->branch_share >= NOTABLE_LIMIT_SHARE)
            g_string_append(
                text, " Its branches go both ways, and mispredictions would account for much of the rest.");
        return g_string_free(text, FALSE);
    }
    g_string_printf(text, "Bound by %s", limit_phrase(verdict->bound));
    describe_bound(text, report, verdict);
    g_string_append_c(text, '.');
    enum limit second = LIMIT_UNKNOWN;
    for (enum limit limit = LIMIT_THROUGHPUT; limit < LIMIT_COUNT; limit++)
        if (limit != verdict->bound && verdict->shares[limit] > verdict->shares[second])
            second = limit;
    if (verdict->shares[second] >= NOTABLE_LIMIT_SHARE)
        g_string_append_printf(text, " About %.0f %% of the time goes to %s.", 100 * verdict->shares[second],
                               limit_phrase(second));
    describe_data(text, report, verdict);
    return g_string_free(text, FALSE);
}
