#include "analysis/advice/code/rewrite.h"
#include "analysis/advice/walk.h"
#include "analysis/base/numbers.h"
#include "analysis/model/program/variable_names.h"

static const struct issue_example example = {
    .c = {"struct item { double used, other[7]; } a[n];\n"
          "sum += a[i].used;",
          "double used[n], other[n][7];\n"
          "sum += used[i];"},
    .fortran = {"real(8) :: a(8, n)   ! or an array of a derived type\n"
                "total = total + a(1, i)",
                "real(8) :: a(n, 8)   ! or an array for each component\n"
                "total = total + a(i, 1)"},
};

static const struct issue_kind kind = {
    .name = "fetch-utilization",
    .title = "Most of each fetched line is never used",
    .class = CLASS_SLOWSPOT,
    .group = GROUP_BANDWIDTH,
    .explanation =
        "Memory reaches the cache in whole lines, usually of 64 bytes. A loop that reads one 8-byte field of "
        "a 64-byte structure moves eight times the data that it needs, and the unused bytes push useful ones "
        "out of the cache.\n\n"
        "spot follows each sampled line from its fetch to its eviction and notes which bytes anything "
        "touched. It reports a loop that uses about half of them or less, unless the order of the loops or "
        "random access is the cause. The saving is what the loop would fetch if the used bytes lay side by "
        "side.\n\n"
        "Give the fields that the hot loop uses an array of their own. Short of that, put them next to each "
        "other and move rarely used fields elsewhere, order fields by size to remove padding, or use smaller "
        "types. For an array with a short index, such as a component number, make that index vary slowest.",
    .example = &example,
};

/* Compilers load small records whole into vectors, and discard the fields that are not needed. A loop that
 * only adds up one array cannot use more of its elements than it does FLOPs. */
static double utilization_of(const struct group_flow *flow)
{
    const struct access_group *group = flow->group;
    const struct code_work *work = &group->loop->work;
    double measured = traffic_fetch_utilization(&flow->traffic);
    if (group->access_bytes <= sizeof(double) || none_or_unknown(work->flops) ||
        work->writes > MIN_FLOW_SHARE * group->accesses ||
        flow->traffic.fetches < SOLE_FLOW_SHARE * flow->nest->fetches[flow->level->index])
        return measured;
    double needed = work->flops * group_element_bytes(group) / flow->traffic.fetched_bytes;
    return needed > FEWEST_FLOPS && needed < NEEDED_PART * measured ? needed : measured;
}

/* As under a mask: neighbours are used together, but a test leaves most elements out. */
static bool is_picked_by_tests(const struct finding *finding, const struct access_group *group)
{
    const struct machine_body *body = loop_code_of(finding->report, group->loop)->main;
    return body && group_step_bytes(group) <= group->access_bytes && group->accesses < MOST * body->trips &&
           rewrite_shape(finding->report, group->loop).has_choices;
}

/* As the face of a block: a plain array that other loops sweep whole would suffer from any other layout. */
static bool layout_suits_others(const struct finding *finding, const struct group_flow *flow)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_ptr_array_add(groups, (void *)flow->group);
    struct used_fields fields;
    if (!variable_of_group(finding->report, flow->group) ||
        variable_fields(finding->report, groups, &fields) || group_step_bytes(flow->group) < LINE_BYTES)
        return false;
    double well_used = 0;
    FOR_EACH_IN (flow->group->object->groups, const struct access_group, group) {
        const struct group_flow *other = nests_flow(finding->nests, group, flow->level);
        well_used += utilization_of(other) >= POOR_UTILIZATION ? other->traffic.fetches : 0;
    }
    return well_used > flow->traffic.fetches;
}

/* As a particle updates the cells around it: the ends of such patches are no matter of layout. */
static bool takes_patches(const struct access_group *group)
{
    const struct stride *strides = group->strides;
    return group->pattern == PATTERN_STRIDED &&
           fabs(strides[0].bytes) <= group->access_bytes * group->members->len &&
           strides[0].trips < PATCH_TRIPS && strides[1].trips < PATCH_TRIPS &&
           !strides[1].trips_is_lower_bound && fabs(strides[1].bytes) > RECORD_BYTES;
}

static bool wastes_lines(const struct finding *finding, const struct group_flow *flow)
{
    /* An index or a test that picks single elements is not cured by another layout. */
    bool is_a_gather = group_is_irregular(flow->group) && !flow->nest->chases_pointers;
    return !is_a_gather && !flow->has_cause && !flow->is_reordered &&
           flow->group->pattern != PATTERN_UNKNOWN && flow_matters(flow) &&
           utilization_of(flow) < POOR_UTILIZATION && !is_picked_by_tests(finding, flow->group) &&
           !layout_suits_others(finding, flow) && !takes_patches(flow->group);
}

static double packed_share(const struct finding *finding, const struct group_flow *flow)
{
    if (utilization_of(flow) < traffic_fetch_utilization(&flow->traffic))
        return utilization_of(flow);
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_ptr_array_add(groups, (void *)flow->group);
    return groups_corrected_fetches(groups, finding->target) / flow->traffic.fetches;
}

/* Returns whether the record's fields are known. */
static bool advise_on_fields(struct finding *finding, struct issue *issue)
{
    g_autoptr(GPtrArray) groups = g_ptr_array_new();
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    const struct access_group *lead = finding->lead->group;
    g_ptr_array_add(groups, (void *)lead);
    FOR_EACH_FLOW (finding, flow)
        if (flow->group != lead && flow->group->object == lead->object &&
            flow->group->accesses > MIN_FLOW_SHARE * lead->accesses)
            g_ptr_array_add(groups, (void *)flow->group);
    struct used_fields fields;
    if (!variable_fields(finding->report, groups, &fields) || fields.used_bytes >= fields.record_bytes)
        return false;
    for (const char *const *name = fields.names; *name; name++)
        g_ptr_array_add(names, (void *)wording_keep(finding, "`%s`", *name));
    issue_add_evidence(issue, "It uses only %s of `%s`: %.0f of its %.0f bytes.",
                       wording_list(finding, names), fields.record, fields.used_bytes, fields.record_bytes);
    if (finding->nest->chases_pointers)
        issue_add_advice(issue,
                         "Keep only %s in `%s`, and move its other fields to a structure that it points to.",
                         wording_list(finding, names), fields.record);
    else
        issue_add_advice(issue, "Move %s out of `%s`, into %s.", wording_list(finding, names), fields.record,
                         names->len > 1 ? "arrays of their own" : "an array of its own");
    return true;
}

static void judge(struct finding *finding)
{
    if (nest_is_reordered(finding))
        return;
    FOR_EACH_FLOW (finding, flow)
        if (wastes_lines(finding, flow)) {
            double saved = 1 - packed_share(finding, flow);
            finding_blame(finding, flow,
                          (struct relief){.fetches = saved,
                                          .writebacks = saved,
                                          .tlb_misses = saved,
                                          .is_cause = true,
                                          .spares_nearer = finding->level->index == 1});
        }
    struct issue *issue = finding_issue(finding);
    if (!issue)
        return;
    bool discards = utilization_of(finding->lead) < traffic_fetch_utilization(&finding->lead->traffic);
    double utilization =
        discards ? utilization_of(finding->lead) : traffic_fetch_utilization(&finding->traffic);
    issue_add_evidence(
        issue, "The loop fetches %s of %s into %s and uses %s of it: %.0f bytes of each %u-byte line.",
        AS_BYTES(finding->traffic.fetched_bytes), wording_blamed_data(finding), finding->cache,
        AS_SHARE(utilization), utilization * finding->target->line_bytes, finding->target->line_bytes);
    double step_bytes = group_step_bytes(finding->lead->group);
    if (discards)
        issue_add_evidence(issue,
                           "It loads more into vector registers, but does too few FLOPs to need that.");
    finding_edits_data(finding, issue);
    if (!advise_on_fields(finding, issue)) {
        if (!discards && step_bytes > 0)
            issue_add_evidence(issue, "Its accesses lie %s apart.", AS_BYTES(step_bytes));
        issue_add_advice(issue, "Store what this loop uses side by side: give those fields an array of their "
                                "own, or group them and use smaller types.");
    }
    wording_show(finding, issue, NULL, &example, 0);
}

REGISTER_NEST_RULE(kind, .stage = STAGE_FETCH_LAYOUT, .levels = AT_OUTER_LEVELS, .judge = judge);
