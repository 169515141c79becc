/* The cache model's part of the summary and of the default page. */
#include "analysis/base/numbers.h"
#include "analysis/model/cost/verdict.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/split/time_split.h"
#include "analysis/views/frame/memory_columns.h"
#include "analysis/views/frame/overview.h"

#define MINOR_MEMORY_SHARE 0.12 /* of the time */

static const struct metric flops_metric = {"flops", "FLOPs", UNIT_COUNT,
                                           "Floating-point operations; a fused multiply-add is two."};
static const struct metric accesses_metric = {"accesses", "Accesses", UNIT_COUNT, "Loads and stores."};
static const struct metric fetches_metric = {"fetches", "Fetches", UNIT_COUNT,
                                             "Lines brought into the target cache."};
static const struct metric cache_metric = {"cache_bytes", "Target cache", UNIT_BYTES,
                                           "One thread's part of the cache that the fetches are for."};

static void add_metrics(struct report *report, struct sheet *summary)
{
    const struct memory *memory = report_memory(report);
    const struct cache_target *target = &report_cache_targets(report)->chosen;
    if (memory->no_counts) {
        overview_add_unavailable(summary, &flops_metric, memory->no_counts);
        overview_add_unavailable(summary, &accesses_metric, memory->no_counts);
    } else {
        overview_add_metric(summary, &flops_metric, memory->work.flops, memory->flops_basis);
        overview_add_metric(summary, &accesses_metric, memory->work.accesses, memory->work.basis);
    }
    if (memory->no_traffic) {
        overview_add_unavailable(summary, &fetches_metric, memory->no_traffic);
        return;
    }
    struct traffic traffic = memory_traffic(memory, target);
    overview_add_metric(summary, &fetches_metric, round(traffic.fetches), traffic.basis);
    overview_add_metric(summary, &cache_metric, round(target->bytes),
                        target->sharers > 1 ? BASIS_MODELLED : BASIS_EXACT);
}

static const struct sheet_column level_columns[] = {
    {"level", "Cache", UNIT_TEXT, SHOW_ALWAYS, "The level that the lines are fetched into."},
    {"cache_bytes", "Per thread", UNIT_BYTES, SHOW_ALWAYS, "One thread's part of it."},
    FETCHES_COLUMN(SHOW_IF_ROOM),
    FETCH_RATIO_COLUMN(SHOW_ALWAYS),
    MISS_RATIO_COLUMN(SHOW_ALWAYS),
    FETCH_UTILIZATION_COLUMN(SHOW_ALWAYS),
    {"bandwidth", "Traffic", UNIT_BYTES_PER_SECOND, SHOW_USUALLY,
     "Bytes fetched and written back per second of a thread's work."},
    BASIS_COLUMN,
    {0}};

static void add_level(struct report *report, struct sheet *section, const struct cache_target *target)
{
    const struct memory *memory = report_memory(report);
    struct traffic traffic = memory_traffic(memory, target);
    struct sheet_row *row = sheet_add_row(section);
    row_set_text(row, "level", target->level ? target->name : "target");
    row_set(row, "cache_bytes", target->bytes);
    row_set_traffic(row, report, &traffic);
    if (report_facts(report)->mode != MODE_FULL)
        row_set(row, "bandwidth",
                share_of(traffic.fetched_bytes + traffic.written_bytes, memory->work.time_s));
}

/* Its weight puts it after the findings, which say what to do about it. */
static void add_verdict(struct report *report, struct page *page)
{
    const struct cache_target *leading = report_leading_cache(report);
    struct traffic traffic = memory_traffic(report_memory(report), leading);
    bool is_explicit = report_cache_targets(report)->is_explicit;
    const char *doubt = traffic.basis == BASIS_WEAK ? " (weak evidence)" : "";
    g_autofree char *name = cache_target_describe(leading);
    if (!is_explicit && traffic_fetch_ratio(&traffic) < RESIDENT_RATIO)
        page_add_verdict(page, 0,
                         "The caches serve the program well: %s of the accesses fetch a line into the %s%s.",
                         READABLE(traffic_fetch_ratio(&traffic), UNIT_RATIO), name, doubt);
    else if (!is_explicit && verdicts_memory_share(report) < MINOR_MEMORY_SHARE)
        page_add_verdict(page, 0,
                         "The caches are not what limits the program, though %s of the accesses fetch a line "
                         "into the %s%s.",
                         READABLE(traffic_fetch_ratio(&traffic), UNIT_RATIO), name, doubt);
    else if (traffic.fetches > 0)
        page_add_verdict(
            page, 0,
            "The %s %s: %s of the accesses fetch a line into it, and %s of the fetched bytes are used%s.",
            name, is_explicit ? "is the target" : "is the cache that matters most",
            READABLE(traffic_fetch_ratio(&traffic), UNIT_RATIO),
            READABLE(traffic_fetch_utilization(&traffic), UNIT_RATIO), doubt);
}

static void add_curve(struct report *report, struct sheet *section)
{
    const struct cache_targets *targets = report_cache_targets(report);
    struct chart *chart = sheet_add_cache_chart(section, report, "Fetches by cache size",
                                                "Cache for each thread", "Fetch ratio");
    chart->skips_text = chart->is_low = true;
    struct chart_series *series = chart_add_series(chart, NULL, SERIES_LINE);
    for (unsigned size = 0; size < CACHE_SIZES; size++) {
        struct cache_target target = cache_target_resized(&targets->chosen, (double)cache_size_bytes(size));
        struct traffic traffic = memory_traffic(report_memory(report), &target);
        struct chart_point *point = series_add(series, target.bytes, traffic_fetch_ratio(&traffic), NULL);
        point->low = share_of(traffic.fetches_low, traffic.accesses);
        point->high = share_of(traffic.fetches_high, traffic.accesses);
    }
}

static void add_levels(struct report *report, struct page *page)
{
    const struct cache_targets *targets = report_cache_targets(report);
    const struct cache_target *leading = report_leading_cache(report);
    struct sheet *section =
        page_add_section(page, ORDER_MEMORY, "Traffic into each cache", level_columns, "curves");
    section->shows_all_rows = true;
    add_verdict(report, page);
    add_curve(report, section);
    add_level(report, section, leading);
    for (size_t i = 0; i < targets->level_count; i++)
        if (targets->levels[i].level != leading->level)
            add_level(report, section, &targets->levels[i]);
    if (targets->is_assumed)
        page_add_caveat(
            page, "The profile does not say what caches the machine has, so a common server's are assumed.");
}

static void add_to_page(struct report *report, struct page *page)
{
    const struct memory *memory = report_memory(report);
    if (report_facts(report)->is_too_short || time_split_is_all_io(report_time_split(report)))
        return;
    if (memory->no_traffic)
        page_add_caveat(page, "There are no cache figures. %s", memory->no_traffic);
    else
        add_levels(report, page);
}

static const struct overview_part memory_part = {ORDER_MEMORY, add_metrics, add_to_page};
REGISTER_OVERVIEW(memory_part);
