#include "analysis/advice/returns.h"

#include "analysis/base/numbers.h"
#include "analysis/model/run/facts.h"

static const struct issue_example example = {
    .c = {"use(stream[i], table);", "if (i % 8 == 0)\n"
                                    "    __builtin_prefetch(&stream[i + @N@], 0, 0);   /* non-temporal */\n"
                                    "use(stream[i], table);"},
    .fortran = {"call use(stream(i), table)",
                "call mm_prefetch(stream(i + @N@), 0)   ! non-temporal; not in gfortran\n"
                "call use(stream(i), table)"},
};

static const struct issue_kind kind = {
    .name = "non-temporal-data",
    .title = "A stream evicts data that would fit the cache",
    .class = CLASS_OPPORTUNITY,
    .group = GROUP_BANDWIDTH,
    .explanation =
        "A cache keeps what was used last, not what will be used next. A long stream that is read once flows "
        "through it and pushes out a small table that the program needs again and again. Without the stream, "
        "the table would stay.\n\n"
        "spot reports a stream that is never reused in the cache, if nearby code refetches arrays that "
        "together would fit. The saving is those arrays' refetches. The issue stands at the stream, where "
        "the fix goes.\n\n"
        "Prefetch the stream with a non-temporal hint, which asks the processor to evict those lines first, "
        "and write it with streaming stores. Processors differ in how far they honour the hint, so measure. "
        "Working through the stream in smaller pieces between uses of the table helps everywhere.",
    .example = &example,
    .example_number = 128,
};

static bool could_stay(const struct finding *finding, const struct group_flow *flow)
{
    return object_bytes(flow->group->object) < FULLEST_CACHE * finding->target->bytes;
}

static bool is_hinted(const struct data_object *object)
{
    FOR_EACH_IN (object->groups, struct access_group, group)
        if (group->traits & TRAIT_NON_TEMPORAL)
            return true;
    return false;
}

static bool is_stream(const struct finding *finding, const struct group_flow *flow)
{
    const struct data_object *object = flow->group->object;
    return flow_is_regular(flow) && !flow->is_reordered && !flow->nest->in_library &&
           object_bytes(object) > STREAM_CACHES * finding->target->bytes &&
           at_least_or_unknown(returns_to_own_lines(finding, flow).distance_bytes,
                               STREAM_CACHES * finding->target->bytes);
}

/* The program's largest stream, if streams are most of what it fetches besides this nest's small arrays. */
static const struct group_flow *find_stream(const struct finding *finding, double small_fetches)
{
    const struct group_flow *largest = NULL;
    double streamed = 0, others = -small_fetches;
    FOR_EACH_IN (finding->nests->all, struct loop_nest, nest)
        FOR_EACH_IN (nest->flows[finding->level->index], struct group_flow, flow) {
            others += flow->traffic.fetches;
            if (flow->traffic.fetches < MIN_FLOW_SHARE * small_fetches || !is_stream(finding, flow))
                continue;
            streamed += flow->traffic.fetches;
            largest = !largest || flow->traffic.fetches > largest->traffic.fetches ? flow : largest;
        }
    return streamed > NEARLY_ALL_FETCHES * others ? largest : NULL;
}

/* Only the first fetch of each line by each thread is needed. */
static double refetched_share(const struct finding *finding, const struct group_flow *flow)
{
    const struct data_object *object = flow->group->object;
    double lines =
        (double)report_facts(finding->report)->cores * object_bytes(object) / finding->target->line_bytes;
    return 1 - lines / nest_object_fetches(finding, flow->nest, object);
}

static void judge(struct finding *finding)
{
    g_autoptr(GHashTable) small = g_hash_table_new(NULL, NULL);
    double small_bytes = 0, small_fetches = 0;
    FOR_EACH_FLOW (finding, flow)
        if (could_stay(finding, flow)) {
            small_fetches += flow->traffic.fetches;
            if (g_hash_table_add(small, flow->group->object))
                small_bytes += object_bytes(flow->group->object);
        }
    bool matters = small_fetches > MIN_EVICTED_SHARE * finding->nest->fetches[finding->level->index];
    const struct group_flow *stream = matters && small_bytes < FULLEST_CACHE * finding->target->bytes
                                          ? find_stream(finding, small_fetches)
                                          : NULL;
    if (!stream)
        return;
    FOR_EACH_FLOW (finding, flow)
        if (could_stay(finding, flow) && !flow->is_reordered && refetched_share(finding, flow) > MOST) {
            double saved = refetched_share(finding, flow);
            finding_blame(finding, flow,
                          (struct relief){.fetches = saved, .writebacks = saved, .is_cause = true});
        }
    /* The cache model ignores hints, so it shows misses that the program has cured already. */
    struct issue *issue = is_hinted(stream->group->object) ? NULL : finding_issue(finding);
    if (!issue)
        return;
    finding->chance = HINT_CHANCE;
    finding_set_other(issue, finding->lead->group->loop, &finding->lead->group->place);
    finding_move(finding, issue, stream);
    issue_add_evidence(issue,
                       "The loop streams %s of %s through %s without reusing it there. That evicts %s (%s), "
                       "which would fit, so that %s fetches %s lines again.",
                       AS_BYTES(stream->traffic.fetched_bytes), wording_data(finding, stream->group),
                       finding->cache, wording_blamed_data(finding), AS_BYTES(small_bytes),
                       wording_place(finding, &finding->lead->group->place),
                       AS_COUNT(finding->saved_fetches));
    issue_add_advice(
        issue, "Mark the stream as non-temporal, once for each line, or work through it in smaller pieces.");
    wording_show(finding, issue, NULL, &example,
                 lround(STREAM_PREFETCH_BYTES / group_element_bytes(stream->group)));
}

REGISTER_NEST_RULE(kind, .stage = STAGE_EVICTION, .levels = AT_LAST_LEVEL, .judge = judge);
