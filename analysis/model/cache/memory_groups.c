/* Gathers sources into instruction groups, and scales what was traced of them to the whole run. */
#include "analysis/base/slots.h"
#include "analysis/model/cache/shared_data.h"

enum group_role {
    GROUP_ORDINARY,
    GROUP_PREFETCHES,
    GROUP_STREAMING_STORES,
    GROUP_UNTRACED
};

/* What the members of a group have in common. */
struct group_key {
    uint64_t loop, caller, object, role, pattern, stride, holds_row;
};

/* What is gathered while they join. */
struct group_gathering {
    struct access_group *group;
    struct walk_evidence evidence;
};

void access_group_destroy(void *data)
{
    struct access_group *group = data;
    g_array_unref(group->members);
    g_ptr_array_unref(group->reuses_in);
    g_ptr_array_unref(group->reuses_out);
    g_ptr_array_unref(group->sharings);
    g_free(group->curves->measured);
    g_free(group->curves->points);
    g_free(group->curves);
    g_free(group);
}

static struct access_group *add_group(struct memory *memory, const struct group_source *source)
{
    static const struct code_place nowhere = {.function = "", .inlined = "", .file = ""};
    struct program_loop *loop = memory_need_loop(memory, source->code);
    struct access_group *group = g_new(struct access_group, 1);
    *group = (struct access_group){
        .loop = loop,
        .caller = source->caller ? code_place_of(memory->index->report->run, source->caller) : nowhere,
        .site_loop = source->caller ? memory_need_loop(memory, source->caller) : loop,
        .object = memory_need_object(memory, source->object),
        .members = g_array_new(FALSE, FALSE, sizeof(struct group_member)),
        .prefetch.use = nowhere,
        .reuses_in = g_ptr_array_new(),
        .reuses_out = g_ptr_array_new(),
        .sharings = g_ptr_array_new(),
        .curves = g_new0(struct group_curves, 1),
    };
    g_ptr_array_add(memory->groups, group);
    g_ptr_array_add(loop->groups, group);
    g_ptr_array_add(group->object->groups, group);
    return group;
}

static enum group_role role_of(const struct access_instruction *instruction)
{
    if (instruction->traits & TRAIT_PREFETCH)
        return GROUP_PREFETCHES;
    if (instruction->traits & TRAIT_NON_TEMPORAL && instruction->traits & TRAIT_WRITE)
        return GROUP_STREAMING_STORES;
    return instruction->events > 0 && instruction->traced == 0 ? GROUP_UNTRACED : GROUP_ORDINARY;
}

static struct group_key key_of(struct memory *memory, const struct group_source *source)
{
    const struct walk_evidence *evidence = group_source_evidence(source);
    enum access_pattern pattern = evidence ? walk_evidence_pattern(evidence) : PATTERN_UNKNOWN;
    return (struct group_key){
        .loop = (uintptr_t)memory_need_loop(memory, source->code),
        .caller = source->caller,
        .object = source->object,
        .role = role_of(source->instruction),
        /* The load that chases a list and those of the node's other fields belong together. */
        .pattern = pattern == PATTERN_CHASED ? PATTERN_INDEXED : pattern,
        .stride = pattern == PATTERN_STRIDED ? evidence->strides[0].stride : 0,
        /* A pivot row is other data than the rows that pass by it. */
        .holds_row = pattern == PATTERN_STRIDED && evidence->strides[1].stride == 0 &&
                     2 * evidence->strides[1].steps > evidence->pattern.steps[1],
    };
}

static void join(struct memory *memory, struct group_gathering *gathering, struct group_source *source)
{
    const struct access_instruction *instruction = source->instruction;
    const struct walk_evidence *evidence = group_source_evidence(source);
    struct access_group *group = gathering->group;
    double share = group_source_share(source), events = share * instruction->events;
    uint64_t offset = source->evidence ? source->evidence->pattern.first_offset : 0;
    uint64_t last_offset = source->evidence ? source->evidence->pattern.last_offset : 0;
    struct group_member member = {.place = code_place_of(memory->index->report->run, source->code),
                                  .traits = instruction->traits,
                                  .access_bytes = instruction->access_bytes,
                                  .accesses = events,
                                  .first_offset = offset ? (double)(offset - 1) : NAN,
                                  .last_offset = last_offset ? (double)(last_offset - 1) : NAN};
    source->group = group;
    source->member = group->members->len;
    g_array_append_val(group->members, member);
    if (evidence)
        walk_evidence_add(&gathering->evidence, evidence);
    group->curves->presence = MAX(group->curves->presence, share);
    group->traits |= instruction->traits;
    group->traced += share * instruction->traced;
    group->curves->stretch_share += events * instruction->stretch_share; /* sums until all have joined */
    if (instruction->close_scale > 0) {
        group->curves->look_share += events * instruction->look_share;
        group->curves->close_events += events;
        group->curves->close_traced +=
            share * instruction->traced * instruction->scale / instruction->close_scale;
    }
    if (role_of(instruction) == GROUP_PREFETCHES) {
        group->prefetches += events;
        return;
    }
    group->accesses += events;
    group->reads += instruction->traits & TRAIT_READ ? events : 0;
    group->writes += instruction->traits & TRAIT_WRITE ? events : 0;
    group->access_bytes += events * instruction->access_bytes; /* a sum until all have joined */
    if (role_of(instruction) == GROUP_STREAMING_STORES)
        group->curves->streamed_bytes += events * instruction->access_bytes;
}

static struct group_gathering *need_gathering(struct memory *memory, GHashTable *gatherings,
                                              struct group_key key, const struct group_source *source)
{
    struct group_gathering *gathering = SLOT(gatherings, struct group_gathering, key.loop, key.caller,
                                             key.object, key.role, key.pattern, key.stride, key.holds_row);
    if (!gathering->group)
        gathering->group = add_group(memory, source);
    return gathering;
}

/* A source that no burst saw joins the busiest group that differs from it in nothing else. */
static void gather(struct memory *memory, const struct group_sources *sources)
{
    g_autoptr(GHashTable) gatherings = slots_create();
    g_autoptr(GHashTable) busiest = slots_create();
    FOR_EACH_IN (sources->list, struct group_source, source) {
        struct group_key key = key_of(memory, source);
        if (key.pattern == PATTERN_UNKNOWN)
            continue;
        struct group_gathering *gathering = need_gathering(memory, gatherings, key, source);
        join(memory, gathering, source);
        struct group_gathering **best =
            SLOT(busiest, struct group_gathering *, key.loop, key.caller, key.object, key.role);
        if (!*best || gathering->group->accesses > (*best)->group->accesses)
            *best = gathering;
    }
    FOR_EACH_IN (sources->list, struct group_source, source) {
        if (source->group)
            continue;
        struct group_key key = key_of(memory, source);
        struct group_gathering **best = FIND_SLOT(busiest, key.loop, key.caller, key.object, key.role);
        join(memory, best ? *best : need_gathering(memory, gatherings, key, source), source);
    }
    g_autoptr(GList) all = g_hash_table_get_values(gatherings);
    for (const GList *each = all; each; each = each->next) {
        const struct group_gathering *gathering = each->data;
        struct access_group *group = gathering->group;
        group->access_bytes = share_of(group->access_bytes, group->accesses);
        struct group_curves *curves = group->curves;
        curves->stretch_share =
            or_else(share_of(curves->stretch_share, group->accesses + group->prefetches), 1);
        curves->look_share = or_else(share_of(curves->look_share, curves->close_events), 1);
        walk_evidence_describe(&gathering->evidence, group);
    }
}

static struct measured_curves *need_measured(const struct group_source *source)
{
    struct group_curves *curves = source->group->curves;
    if (!curves->measured)
        curves->measured = g_new0(struct measured_curves, 1);
    return curves->measured;
}

static void add_tier(double *curve, const uint64_t *cells, uint64_t tier, double scale)
{
    for (size_t i = 0, size = tier * TIER_SIZES; i < TIER_SIZES && size < CACHE_SIZES; i++, size++)
        curve[size] += scale * (double)cells[i];
}

static void add_fetches(const struct group_source *source, const void *data, double scale)
{
    const struct fetches_row *row = data;
    struct measured_curves *curves = need_measured(source);
    curves->samples[row->tier] += (double)row->samples;
    add_tier(curves->fetches, row->fetches, row->tier, scale);
    add_tier(curves->unknown, row->unknown, row->tier, scale);
    add_tier(curves->used_bytes, row->used_bytes, row->tier, scale);
    add_tier(curves->used_halves, row->used_halves, row->tier, scale);
    if (row->tier == 0)
        g_array_index(source->group->members, struct group_member, source->member).fetches +=
            scale * (double)row->fetches[0];
}

static void add_writebacks(const struct group_source *source, const void *data, double scale)
{
    const struct writebacks_row *row = data;
    struct measured_curves *curves = need_measured(source);
    add_tier(curves->writebacks, row->writebacks, row->tier, scale);
    add_tier(curves->unknown_writebacks, row->unknown, row->tier, scale);
    add_tier(curves->changed_bytes, row->changed_bytes, row->tier, scale);
}

static void add_hits_between(const struct group_source *source, const void *data, double scale)
{
    const struct reuses_row *row = data;
    need_measured(source)->hits_between[row->distance / TIER_SIZES] += scale * (double)row->lines;
}

/* Close looks are short, and may miss an instruction's work on some object. In the first tier that is taken
 * to be like its other work, and so is that of a group's instructions which they missed altogether. */
static void add_row(const struct group_source *source, const void *row, uint64_t tier,
                    void (*add)(const struct group_source *source, const void *row, double scale))
{
    if (tier > 0) {
        if (tier < TIERS)
            add(source, row, group_source_scale(source, (unsigned)tier));
        return;
    }
    FOR_EACH_IN (source->instruction->sources, struct group_source, each) {
        const struct access_group *group = each->group;
        double events = group->accesses + group->prefetches;
        double stand_in = or_else(share_of(events, group->curves->close_events), 1);
        if (each == source)
            add(each, row, stand_in * group_source_scale(source, 0));
        else if (each->touches > 0 && each->close_touches == 0 && source->close_touches > 0)
            add(each, row, stand_in * group_source_share(each) * source->instruction->close_scale);
    }
}

static void add_curves(const struct group_sources *sources)
{
    FOR_EACH_ROW (sources->pool, fetches, row)
        add_row(SOURCE_OF(sources, row), row, row->tier, add_fetches);
    FOR_EACH_ROW (sources->pool, writebacks, row)
        add_row(SOURCE_OF(sources, row), row, row->tier, add_writebacks);
    FOR_EACH_ROW (sources->pool, reuses, row)
        if (row->distance == TIER_SIZES || row->distance == 2 * TIER_SIZES)
            add_row(SOURCE_OF(sources, row), row, row->distance / TIER_SIZES - 1, add_hits_between);
}

static int compare_members(const void *left, const void *right)
{
    const struct group_member *a = left, *b = right;
    int order = compare_falling(a->fetches, b->fetches);
    return order ? order : compare_falling(a->accesses, b->accesses);
}

static double smallest_cache_fetches(const struct access_group *group)
{
    return group->curves->points ? group->curves->points[0].fetches : 0;
}

static int compare_groups(const void *left, const void *right)
{
    const struct access_group *a = left, *b = right;
    int order = compare_falling(smallest_cache_fetches(a), smallest_cache_fetches(b));
    return order ? order : compare_falling(a->accesses, b->accesses);
}

static void order_groups(struct program_loop *loop)
{
    sort_items(loop->groups, compare_groups);
    unsigned number = 0;
    FOR_EACH_IN (loop->groups, struct access_group, group) {
        group->number = ++number;
        g_array_sort(group->members, compare_members);
        group->place =
            group->caller.code ? group->caller : g_array_index(group->members, struct group_member, 0).place;
    }
}

void memory_add_groups(struct memory *memory, const struct run *pool)
{
    struct group_sources *sources = group_sources_create(memory, pool);
    gather(memory, sources);
    memory_number_namesakes(memory);
    add_curves(sources);
    memory_count_copies(memory, sources);
    memory_estimate_curves(memory);
    memory_add_pairs(memory, sources);
    memory->index->shared = shared_data_create(memory, sources);
    group_sources_destroy(sources);
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        order_groups(loop);
}
