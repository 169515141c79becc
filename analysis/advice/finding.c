#include "analysis/advice/finding.h"

#include "analysis/model/program/variable_names.h"

#include <inttypes.h>
#include <math.h>

double finding_judge(const struct nest_rule *rule, const struct loop_nests *nests, struct loop_nest *nest,
                     const struct judged_level *level, struct finding_state *state)
{
    g_autoptr(GPtrArray) flows = g_ptr_array_new();
    g_autofree char *name = cache_target_describe(&level->target), *cache = g_strconcat("the ", name, NULL);
    struct finding finding = {nests, nests->report, nest,        level,         &level->target,
                              cache, flows,         .chance = 1, .state = state};
    state->issue = NULL;
    rule->judge(&finding);
    return finding.chance;
}

/* Takes `share` out of `left`, and returns what it took. */
static double take(double *left, double share)
{
    double taken = *left * (share > 0 ? fmin(share, 1) : 0);
    *left -= taken;
    return taken;
}

static void spare(struct finding *finding, const struct demands *spared, bool is_sure)
{
    demands_add(&finding->state->spared, spared, 1);
    demands_add(&finding->state->sure, spared, is_sure);
    finding->state->is_sure |= is_sure;
}

void finding_spare(struct finding *finding, const struct demands *spared)
{
    spare(finding, spared, true);
}

void finding_spare_core(struct finding *finding, const struct program_loop *loop,
                        const struct core_work *after)
{
    const struct prices *prices = finding->nests->prices;
    struct demands spared = {.core = core_work_times(&loop_code_of(finding->report, loop)->work, prices)};
    demands_add(&spared, &(struct demands){.core = core_work_times(after, prices)}, -1);
    finding_spare(finding, &spared);
}

void finding_recode(struct finding *finding, const struct program_loop *loop, const struct core_work *after)
{
    if (finding->state->recodes || finding->nest->is_recoded)
        return;
    finding_spare_core(finding, loop, after);
    finding->state->recodes = true;
}

void finding_rebuild(struct finding *finding, double share)
{
    struct demands spared = {0};
    demands_add(&spared, &(struct demands){.core = finding->nest->left.core}, 1 - share);
    spared.core.divide_ns = 0;
    finding_spare(finding, &spared);
    finding->state->recodes = finding->state->is_thorough = true;
}

/* What a fix does for the flow's group at every level. */
static void relieve_group(const struct finding *finding, const struct group_flow *flow, struct relief relief,
                          struct demands *spared)
{
    double conflicts = relief.reorders ? 1 : relief.conflicts;
    spared->tlb_ns = take(&flow->delays->tlb_ns, relief.reorders ? 1 : relief.tlb_misses);
    spared->conflict_ns = take(&flow->delays->conflict_ns, conflicts);
    spared->aliasing_ns = take(&flow->delays->aliasing_ns, relief.conflicts);
    for (size_t i = 0; relief.spares_nearer && i < flow->level->index; i++) {
        struct group_flow *same = nests_flow(finding->nests, flow->group, &finding->nests->levels[i]);
        spared->lines[i].fetches += take(&same->fetches, relief.fetches);
        spared->lines[i].writebacks += take(&same->writebacks, relief.writebacks);
        spared->lines[i].misses[flow->miss_kind] += take(&same->misses, relief.fetches);
    }
    for (size_t i = 0; relief.reorders && i < finding->nests->level_count; i++) {
        struct group_flow *same = nests_flow(finding->nests, flow->group, &finding->nests->levels[i]);
        same->is_reordered = true;
        spared->lines[i].misses[flow->miss_kind] += take(&same->misses, relief.misses);
    }
}

void finding_blame(struct finding *finding, struct group_flow *flow, struct relief relief)
{
    struct group_flow trial = *flow, *relieved = relief.is_tentative ? &trial : flow;
    struct demands spared = {.core.throughput_ns = relief.throughput_ns, .sharing_ns = relief.sharing_ns};
    struct line_demands *lines = &spared.lines[flow->level->index];
    lines->fetches = take(&relieved->fetches, relief.fetches);
    lines->writebacks = take(&relieved->writebacks, relief.writebacks);
    lines->misses[flow->miss_kind] = take(&relieved->misses, fmax(relief.fetches, relief.misses));
    if (!relief.is_tentative) {
        relieve_group(finding, flow, relief, &spared);
        flow->has_cause |= relief.is_cause;
    }
    spare(finding, &spared, !relief.is_tentative);

    double conflicts = relief.conflicts * flow->delays->conflicts;
    finding->saved_fetches += lines->fetches + conflicts;
    finding->saved_writebacks += lines->writebacks;
    if (!g_ptr_array_find(finding->flows, flow, NULL)) {
        g_ptr_array_add(finding->flows, flow);
        traffic_add(&finding->traffic, &flow->traffic);
    }
    finding->traffic.fetches += conflicts;
    double weight = nests_modelled_ns(finding->nests, &spared);
    if (!finding->lead || weight > finding->state->lead_weight) {
        finding->lead = flow;
        finding->state->lead_weight = weight;
    }
}

struct verdict finding_verdict(const struct finding *finding)
{
    return verdict_from_fit(nest_fit(finding->nests, finding->nest));
}

bool finding_is_unexplained(const struct finding *finding)
{
    return finding->nests->is_timed && finding->nests->is_of_run &&
           finding_verdict(finding).bound == LIMIT_UNKNOWN;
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

static void stand_at(const struct finding *finding, struct issue *issue, const struct program_loop *loop,
                     const struct code_place *place, const struct access_group *group)
{
    set_place(&issue->place, loop, place);
    finding->state->shown_loop = loop;
    finding->state->shown_code = place->code;
    const char *variable = group ? variable_of_group(finding->report, group) : NULL;
    g_free(issue->object);
    issue->object = g_strdup(variable || !group ? variable : group->object->name);
}

void finding_move(const struct finding *finding, struct issue *issue, const struct group_flow *flow)
{
    struct code_place place = user_place(finding->report->run, flow);
    stand_at(finding, issue, flow->group->site_loop, &place, flow->group);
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

struct issue *finding_code_issue(struct finding *finding, const struct program_loop *loop, uint64_t code,
                                 const struct access_group *group)
{
    struct issue *issue = issue_add(finding->state->issues, finding->state->kind, 0);
    struct code_place place = code_place_of(finding->report->run, code);
    stand_at(finding, issue, loop, code && place.line ? &place : &loop->place, group);
    issue->basis = basis_worst(loop->work.basis, BASIS_MODELLED);
    return finding->state->issue = issue;
}

void finding_mark(struct finding *finding, uint64_t code)
{
    finding->state->shown_code = code ? code : finding->state->shown_code;
}

void finding_edits_data(const struct finding *finding, struct issue *issue)
{
    const struct data_object *object = finding->lead->group->object;
    bool is_one_array =
        object->kind == OBJECT_GLOBAL || object->kind == OBJECT_ALLOCATION || object->kind == OBJECT_MAPPING;
    issue->edit = g_strdup_printf("%" PRIx64 " %s", object->id, is_one_array ? "" : issue->object);
}
