/* Which level of cache a report shows first. */
#include "analysis/base/numbers.h"
#include "analysis/model/cache/memory_model.h"

/* Rough nanoseconds that a fetch costs in bandwidth, and a miss in waiting, by where the line comes from.
 * They only choose which level to show first. */
static double traffic_ns(const struct traffic *traffic, size_t level, size_t level_count)
{
    static const double fetch_ns[] = {0.7, 1.5, 5}, miss_ns[] = {1.5, 6, 30};
    size_t source = level + 1 == level_count ? 2 : MIN(level, 1);
    double trust = traffic->basis == BASIS_WEAK
                       ? share_of(traffic->fetches_low + traffic->fetches, 2 * traffic->fetches)
                       : 1;
    return trust *
           ((traffic->fetches + traffic->writebacks) * fetch_ns[source] + traffic->misses * miss_ns[source]);
}

static void *find_leading_cache(struct report *report)
{
    const struct cache_targets *targets = report_cache_targets(report);
    const struct cache_target *leading = &targets->chosen;
    double most_ns = 0;
    for (size_t i = 0; i < targets->level_count && !targets->is_explicit; i++) {
        struct traffic traffic = memory_traffic(report_memory(report), &targets->levels[i]);
        double ns = traffic_ns(&traffic, i, targets->level_count);
        if (ns > most_ns) {
            most_ns = ns;
            leading = &targets->levels[i];
        }
    }
    return (void *)leading;
}

const struct cache_target *report_leading_cache(struct report *report)
{
    static const struct model_kind kind = {find_leading_cache, NULL};
    return report_model(report, &kind);
}
