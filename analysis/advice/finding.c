#include "analysis/advice/finding.h"

#include "analysis/model/run/names.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#define MAX_NAMED_OBJECTS 3

G_GNUC_PRINTF(2, 3) static const char *keep_text(struct finding *finding, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return g_string_chunk_insert(finding->state->texts, text);
}

struct finding_state finding_judge(const struct cache_rule *rule, const struct loop_nests *nests,
                                   struct loop_nest *nest, const struct judged_level *level,
                                   struct issue_list *issues)
{
    struct finding_state state = {issues, rule->kind, .cost = nest->cost, .texts = g_string_chunk_new(256)};
    g_autoptr(GPtrArray) flows = g_ptr_array_new();
    struct finding finding = {nests,          nest,        level,          &level->target,
                              .flows = flows, .chance = 1, .state = &state};
    g_autofree char *cache = cache_target_describe(&level->target);
    finding.cache = keep_text(&finding, "the %s", cache);
    rule->judge(&finding);
    state.chance = finding.chance;
    g_clear_pointer(&state.texts, g_string_chunk_free);
    return state;
}

/* Takes `share` out of `left`, and returns what it took. */
static double take(double *left, double share)
{
    double taken = *left * (share > 0 ? fmin(share, 1) : 0);
    *left -= taken;
    return taken;
}

static void relieve_other_levels(const struct finding *finding, const struct group_flow *flow,
                                 struct relief relief, struct cost *cost)
{
    for (size_t i = 0; i < finding->nests->level_count; i++) {
        struct group_flow *same = nests_flow(finding->nests, flow->group, &finding->nests->levels[i]);
        cost->wait_ns -= take(&same->tlb_misses, relief.reorders ? 1 : relief.tlb_misses) * TLB_MISS_NS;
        same->is_reordered |= relief.reorders;
        if (relief.reorders && relief.misses > 0)
            cost->wait_ns -= take(&same->misses, relief.misses) * flow_miss_ns(same);
    }
}

void finding_blame(struct finding *finding, struct group_flow *flow, struct relief relief)
{
    struct group_flow trial = *flow, *relieved = relief.is_tentative ? &trial : flow;
    struct cost *cost = &finding->state->cost;
    double before_ns = cost_ns(*cost) + relief.wait_ns;
    finding->nest->whole_ns += relief.wait_ns;
    double fetches = take(&relieved->fetches, relief.fetches);
    double writebacks = take(&relieved->writebacks, relief.writebacks);
    double misses = take(&relieved->misses, fmax(relief.fetches, relief.misses));
    cost->compute_ns -= relief.compute_ns;
    cost->stream_ns -= (fetches + WRITEBACK_COST * writebacks) * flow->level->costs.stream_ns;
    cost->wait_ns -= misses * flow_miss_ns(flow);
    if (!relief.is_tentative) {
        relieve_other_levels(finding, flow, relief, cost);
        flow->has_cause |= relief.is_cause;
        finding->nest->cost = *cost;
    }

    double saved_ns = before_ns - cost_ns(*cost);
    finding->state->saved_ns += saved_ns;
    finding->state->is_sure |= !relief.is_tentative;
    finding->saved_fetches += fetches + relief.extra_fetches;
    finding->saved_writebacks += writebacks;
    if (!g_ptr_array_find(finding->flows, flow, NULL)) {
        g_ptr_array_add(finding->flows, flow);
        traffic_add(&finding->traffic, &flow->traffic);
    }
    finding->traffic.fetches += relief.extra_fetches;
    if (!finding->lead || saved_ns > finding->state->lead_ns) {
        finding->lead = flow;
        finding->state->lead_ns = saved_ns;
    }
}

static const char *or_null(const char *text)
{
    return text && *text ? text : NULL;
}

static void set_place(struct issue_place *to, const struct program_loop *loop, const struct code_place *place)
{
    issue_place_set(to, loop ? or_null(loop->id) : NULL, or_null(place->function), or_null(place->file),
                    place->line);
}

void finding_set_other(struct issue *issue, const struct program_loop *loop, const struct code_place *place)
{
    set_place(&issue->other, loop, place);
}

/* Compilers leave some instructions without a line, and a template's code lies in a system header. */
static struct code_place user_place(const struct run *run, const struct group_flow *flow)
{
    const struct access_group *group = flow->group;
    struct code_place place = group->place;
    for (guint i = 0; !place.line && !group->caller.code && i < group->members->len; i++)
        place = g_array_index(group->members, struct group_member, i).place;
    if (!place.line)
        place = group->site_loop->place.line ? group->site_loop->place : group->place;
    const struct codes_row *row = FIND_ROW(run, codes, .code = place.code);
    uint64_t call = row && row->in_system ? position_user_call(flow->nest->position) : 0;
    return call ? code_place_of(run, call) : place;
}

void finding_move(const struct finding *finding, struct issue *issue, const struct group_flow *flow)
{
    const struct access_group *group = flow->group;
    struct code_place place = user_place(finding->nests->report->run, flow);
    set_place(&issue->place, group->site_loop, &place);
    g_free(issue->object);
    issue->object = g_strdup(group->object->name);
}

void finding_rests_on(const struct finding *finding, struct issue *issue, double samples)
{
    bool is_weak = samples < MIN_FIRM_SAMPLES || finding->lead->group->loop->work.basis >= BASIS_WEAK;
    issue->basis = is_weak ? BASIS_WEAK : BASIS_SAMPLED;
}

struct issue *finding_issue(struct finding *finding)
{
    if (!finding->lead)
        return NULL;
    struct issue *issue = issue_add(finding->state->issues, finding->state->kind, 0);
    finding_move(finding, issue, finding->lead);
    issue->cache_bytes = finding->target->bytes;
    issue->fetches = finding->traffic.fetches;
    issue->saved_fetches = finding->saved_fetches;
    /* Advice needs less precision than a figure does: it is enough that most of the fetches are certain. */
    bool is_weak = finding->traffic.samples < MIN_FIRM_SAMPLES ||
                   finding->traffic.fetches_low < MOST * finding->traffic.fetches;
    issue->basis = is_weak ? BASIS_WEAK : basis_worst(BASIS_SAMPLED, finding->lead->traffic.best_basis);
    return finding->state->issue = issue;
}

const char *finding_object(struct finding *finding, const struct data_object *object)
{
    switch (object->kind) {
    case OBJECT_STACK:
    case OBJECT_ALLOCATION:
    case OBJECT_MAPPING:
        return keep_text(finding, "the %s", object->name);
    default:
        return object->name;
    }
}

const char *finding_objects(struct finding *finding)
{
    g_autoptr(GPtrArray) objects = g_ptr_array_new();
    if (finding->lead)
        g_ptr_array_add(objects, finding->lead->group->object);
    FOR_EACH_IN (finding->flows, struct group_flow, flow)
        if (flow->traffic.fetches >= MIN_FLOW_SHARE * finding->traffic.fetches &&
            !g_ptr_array_find(objects, flow->group->object, NULL))
            g_ptr_array_add(objects, flow->group->object);

    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < MIN(objects->len, MAX_NAMED_OBJECTS); i++)
        g_string_append_printf(text, "%s%s",
                               i == 0                  ? ""
                               : i + 1 == objects->len ? " and "
                                                       : ", ",
                               finding_object(finding, objects->pdata[i]));
    if (objects->len > MAX_NAMED_OBJECTS)
        g_string_append_printf(text, " and %u more", objects->len - MAX_NAMED_OBJECTS);
    return keep_text(finding, "%s", text->str);
}

const char *finding_place(struct finding *finding, const struct code_place *place)
{
    if (!*place->file || !place->line)
        return keep_text(finding, "%.*s", (int)strcspn(place->function + !!*place->function, "(") + 1,
                         place->function);
    return keep_text(finding, "%s:%u", without_folders(place->file), place->line);
}

const char *finding_loop(struct finding *finding, const struct program_loop *loop)
{
    const char *place = finding_place(finding, &loop->place);
    if (!loop->is_loop)
        return keep_text(finding, "the code %s %s", loop->place.line ? "at" : "of", place);
    return loop->place.line ? keep_text(finding, "the loop at %s", place)
                            : keep_text(finding, "loop %s of %s", loop->id, place);
}
