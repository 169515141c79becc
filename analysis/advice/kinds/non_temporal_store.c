#include "analysis/advice/returns.h"
#include "analysis/model/run/facts.h"

#include <math.h>

static const struct issue_example example = {
    .c = {"for (i = 0; i < n; i++) a[i] = f(i);",
          "for (i = 0; i < n; i += 2)   /* a is aligned to 16 bytes */\n"
          "    _mm_stream_pd(&a[i], _mm_set_pd(f(i + 1), f(i)));\n"
          "_mm_sfence();"},
    .fortran = {"do i = 1, n; a(i) = f(i)", "!$omp simd nontemporal(a)   ! or !DIR$ VECTOR NONTEMPORAL\n"
                                            "do i = 1, n; a(i) = f(i)"},
};

static const struct code_change without_intrinsics = {"for (i = 0; i < n; i++) a[i] = f(i);",
                                                      "#pragma omp simd nontemporal(a)\n"
                                                      "for (i = 0; i < n; i++) a[i] = f(i);"};

static const struct issue_kind kind = {
    .name = "non-temporal-store",
    .title = "Lines are fetched only to be overwritten",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_BANDWIDTH,
    .explanation =
        "An ordinary store first fetches its line, in case the program changes only part of it. A loop that "
        "overwrites a large array therefore reads all of the old contents from memory for nothing. In a "
        "copy, that is a third of the traffic.\n\n"
        "spot reports stores that fill whole lines which nothing reads before their eviction. It leaves out "
        "an array's first filling, where the operating system has just cleared each page into the cache. The "
        "saving is those fetches.\n\n"
        "Use streaming stores, which collect a line and write it straight to memory: the _mm_stream "
        "intrinsics, OpenMP's nontemporal clause where the compiler honours it, or memset and memcpy, which "
        "switch to them for large sizes. They harm a loop whose results are read again soon.",
    .example = &example,
};

/* No table has the reuses within 8 KiB. They show as code that reads the object at length and hardly ever has
 * to fetch it. */
static bool readers_find_it_cached(const struct finding *finding, const struct group_flow *flow)
{
    double lines = 0, fetches = 0;
    FOR_EACH_IN (flow->group->object->groups, struct access_group, reader) {
        if (reader->reads > 0) {
            double step_bytes = fmin(fabs(reader->strides[0].bytes), finding->target->line_bytes);
            if (reader->pattern == PATTERN_STRIDED)
                lines += reader->reads * step_bytes / finding->target->line_bytes;
            fetches += group_traffic(reader, finding->target).fetches;
        }
    }
    return fetches < (1 - CLEAR_REUSE) * flow->traffic.fetches &&
           lines - fetches > CLEAR_REUSE * flow->traffic.fetches;
}

static bool is_read_soon(const struct finding *finding, const struct group_flow *flow)
{
    double lines = 0;
    FOR_EACH_IN (flow->group->reuses_out, struct reuse, reuse)
        lines += reuse_lines_beyond(reuse, 0) - reuse_lines_beyond(reuse, finding->target->bytes);
    FOR_EACH_FLOW (finding, other)
        if (other->group->object == flow->group->object && other->group->reads > MOST * flow->group->writes &&
            !flow_matters(other))
            return true;
    return flow_share_of(flow, lines) > CLEAR_REUSE || readers_find_it_cached(finding, flow);
}

static bool overwrites_lines(const struct finding *finding, const struct group_flow *flow)
{
    const struct access_group *group = flow->group;
    return group->writes > 0 && group->reads == 0 && !(group->traits & TRAIT_NON_TEMPORAL) &&
           flow_is_regular(flow) && !flow->is_reordered && !flow->has_cause && flow_matters(flow) &&
           traffic_writeback_utilization(&flow->traffic) > FULL_UTILIZATION &&
           !flow_initializes(finding, flow) && !is_read_soon(finding, flow);
}

static void judge(struct finding *finding)
{
    if (finding->nest->awaits_fusion || nest_reuses_well(finding) || nest_is_reordered(finding))
        return;
    FOR_EACH_FLOW (finding, flow)
        if (overwrites_lines(finding, flow)) /* tentative, since the loop stays a hot spot */
            finding_blame(finding, flow, (struct relief){.fetches = 1, .is_tentative = true});
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    finding->chance = HINT_CHANCE;
    issue_add_evidence(issue,
                       "The loop overwrites %s as a stream, and nothing reads it while it is in %s. Each "
                       "store first fetches its line: %s, or %s of what the nest fetches.",
                       wording_blamed_data(finding), finding->cache, AS_BYTES(finding->traffic.fetched_bytes),
                       AS_SHARE(finding->traffic.fetches / finding->nest->fetches[finding->level->index]));
    issue_add_advice(issue, "Write it with streaming (non-temporal) stores, which skip the fetch.");
    bool has_intrinsics = report_facts(finding->report)->processor->has_mm_intrinsics;
    wording_show(finding, issue, NULL,
                 has_intrinsics ? &example : &(struct issue_example){without_intrinsics, example.fortran}, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_STREAMING, .levels = AT_LAST_LEVEL, .judge = judge);
