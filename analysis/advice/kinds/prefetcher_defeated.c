#include "analysis/advice/crossing.h"
#include "analysis/advice/prefetch.h"

#include <math.h>

static const struct issue_example splitting = {
    .c = {"for (i = 0; i < n; i++)\n"
          "    for (s = 0; s < many; s++) use(a[s][i]);",
          "for (ss = 0; ss < many; ss += @N@)\n"
          "    for (i = 0; i < n; i++)\n"
          "        for (s = ss; s < min(ss + @N@, many); s++) use(a[s][i]);"},
    .fortran = {"do i = 1, n\n"
                "  do s = 1, many; call use(a(i, s))",
                "do ss = 1, many, @N@\n"
                "  do i = 1, n\n"
                "    do s = ss, min(ss + @N@ - 1, many); call use(a(i, s))"},
};

static const struct issue_example prefetching = {
    .c = {"use(a[i * stride]);", "__builtin_prefetch(&a[(i + @N@) * stride]);\n"
                                 "use(a[i * stride]);"},
    .fortran = {"call use(a(k, i))", "call mm_prefetch(a(k, i + @N@), 1)   ! where the compiler has it\n"
                                     "call use(a(k, i))"},
};

static const struct issue_kind kind = {
    .name = "prefetcher-defeated",
    .title = "Regular accesses that hardware cannot fetch ahead",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_LATENCY,
    .explanation =
        "A hardware prefetcher hides the latency of regular accesses, within limits. It follows a few dozen "
        "streams at a time, and it does not cross the 4 KiB pages. A loop with more streams, or with steps "
        "of a page or more, waits for each line as if its accesses were random.\n\n"
        "spot runs bursts of accesses through a model of a prefetcher with 32 streams. It reports "
        "instructions whose misses follow a stride but which that model does not catch. The fix saves "
        "waiting, not fetches.\n\n"
        "Split a loop with many streams into several loops with a few each, or interleave arrays that are "
        "always used together. For long strides prefetch in software, or lay the data out so that the steps "
        "are short.",
    .example = &splitting,
    .other_examples = {&prefetching},
    .example_number = 8,
};

/* How far one of the flow's streams runs along its lines; 0 if it takes longer steps. */
static double stream_bytes(const struct finding *finding, const struct group_flow *flow)
{
    struct crossing crossing;
    if (crossing_by_strides(finding, flow, &crossing))
        return crossing.along_bytes * crossing.row_steps;
    const struct stride *strides = flow->group->strides;
    double run_bytes = fabs(strides[0].bytes) * strides[0].trips;
    if (group_step_bytes(flow->group) > NEARBY_LINES * LINE_BYTES)
        return 0;
    bool goes_on = strides[1].bytes != 0 && fabs(strides[1].bytes) <= run_bytes + LINE_BYTES;
    return strides[0].trips_is_lower_bound || goes_on ? INFINITY : run_bytes;
}

/* The short streams of a tile are no fault, and random accesses crowd the model's table of streams. */
static bool has_too_many_streams(const struct finding *finding, const struct group_flow *flow)
{
    return flow->group->streams > PREFETCHER_STREAMS && stream_bytes(finding, flow) >= MODELLED_PAGE_BYTES &&
           nest_irregular_share(finding) < CROWDING_SHARE;
}

static bool steps_past_pages(const struct finding *finding, const struct group_flow *flow)
{
    const struct access_group *group = flow->group;
    const struct stride *inner = &group->strides[0];
    bool has_short_runs = fabs(inner->bytes) * inner->trips <= NEARBY_LINES * LINE_BYTES;
    const struct stride *jumps = &group->strides[has_short_runs];
    struct crossing crossing;
    bool is_a_tile = has_short_runs && jumps[1].bytes != 0 && fabs(jumps[1].bytes) <= TILE_STEP_BYTES;
    return group_jump_bytes(group) >= MODELLED_PAGE_BYTES && !is_a_tile &&
           !crossing_by_strides(finding, flow, &crossing) &&
           fabs(jumps->bytes) * jumps->trips >= MIN_PREFETCHED_STEPS * group_jump_bytes(group);
}

static bool is_beyond_prefetcher(const struct finding *finding, const struct group_flow *flow)
{
    const struct access_group *group = flow->group;
    return !flow->is_reordered && !flow->is_resident && group->pattern == PATTERN_STRIDED &&
           group->regular_share > MOST && flow->traffic.misses > MOST * flow->traffic.fetches &&
           (steps_past_pages(finding, flow) || has_too_many_streams(finding, flow));
}

static void describe_streams(struct finding *finding, struct issue *issue)
{
    const struct access_group *group = finding->lead->group;
    struct crossing crossing;
    bool crosses = crossing_by_strides(finding, finding->lead, &crossing);
    double rows =
        crosses ? crossing.column_steps * fabs(group->strides[0].bytes) / group_step_bytes(group) : 0;
    issue_add_evidence(issue,
                       "The loop advances about %.0f streams at once, and a prefetcher follows about %d.",
                       fmax(group->streams, rows), PREFETCHER_STREAMS);
    issue_add_advice(issue,
                     "Split the loop into several with at most %d streams each, or interleave the arrays.",
                     PREFETCHER_STREAMS / 4);
    wording_show(finding, issue, NULL, &splitting, PREFETCHER_STREAMS / 4);
}

static void judge(struct finding *finding)
{
    FOR_EACH_FLOW (finding, flow)
        if (is_beyond_prefetcher(finding, flow))
            finding_blame(finding, flow, (struct relief){.misses = 1});
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    const struct access_group *group = finding->lead->group;
    finding->chance = HINT_CHANCE;
    issue_add_evidence(issue,
                       "The accesses to %s are regular, yet %s of their %s fetches into %s are misses that "
                       "no prefetcher hides.",
                       wording_blamed_data(finding),
                       AS_SHARE(finding->traffic.misses / finding->traffic.fetches),
                       AS_COUNT(finding->traffic.fetches), finding->cache);
    if (!steps_past_pages(finding, finding->lead)) {
        describe_streams(finding, issue);
        return;
    }
    long distance = prefetch_distance(finding->nests, finding->lead);
    issue_add_evidence(issue, "They lie %s apart, and a prefetcher stays within a page of %s.",
                       AS_BYTES(group_jump_bytes(group)), AS_BYTES(MODELLED_PAGE_BYTES));
    issue_add_advice(
        issue, "Prefetch %ld iterations ahead, or lay the data out so that this loop's steps are short.",
        distance);
    wording_show(finding, issue, NULL, &prefetching, distance);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_PREFETCHER, .levels = AT_OUTER_LEVELS, .judge = judge);
