#include "analysis/advice/nest.h"

#include "analysis/advice/placing.h"
#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/run/facts.h"

static double or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

double cost_ns(struct cost cost)
{
    double powers = pow(fmax(cost.compute_ns, 0), OVERLAP) + pow(fmax(cost.stream_ns, 0), OVERLAP);
    return pow(powers, 1 / OVERLAP) + fmax(cost.wait_ns, 0);
}

double flow_miss_ns(const struct group_flow *flow)
{
    bool is_dependent = flow->nest->chases_pointers && group_is_irregular(flow->group);
    return is_dependent ? flow->level->costs.latency_ns : flow->level->costs.miss_ns;
}

bool flow_matters(const struct group_flow *flow)
{
    return !flow->is_resident &&
           flow->traffic.fetches > MIN_FLOW_SHARE * flow->nest->fetches[flow->level->index];
}

bool nest_writes(const struct loop_nest *nest, const struct data_object *object)
{
    FOR_EACH_IN (nest->flows[0], struct group_flow, flow)
        if (flow->group->object == object && flow->group->writes > MIN_FLOW_SHARE * nest->accesses)
            return true;
    return false;
}

static struct judged_level make_level(const struct cache_target *target, size_t index, bool is_last)
{
    struct judged_level level = {.target = *target,
                                 .ways = target->ways,
                                 .is_nearest = index == 0,
                                 .is_last = is_last,
                                 .index = index};
    /* Caches beyond the first pick their set by physical address, which a profile does not have. */
    if (!level.ways && target->level == 1)
        level.ways = target->hardware_ways;
    level.target.ways = 0;
    level.costs = is_last ? FROM_MEMORY : index == 0 ? FROM_SECOND_LEVEL : FROM_THIRD_LEVEL;
    level.costs.stream_ns *= (double)target->line_bytes / LINE_BYTES;
    return level;
}

static void choose_levels(struct loop_nests *nests)
{
    const struct cache_targets *targets = report_cache_targets(nests->report);
    nests->level_count = targets->is_explicit ? 1 : targets->level_count;
    for (size_t i = 0; i < nests->level_count; i++) {
        bool is_last = i + 1 == nests->level_count;
        nests->levels[i] = make_level(is_last ? &targets->chosen : &targets->levels[i], i, is_last);
    }
}

static void count_iterations(struct loop_nests *nests)
{
    const struct memory *memory = report_memory(nests->report);
    g_autoptr(GHashTable) executions = slots_create();
    FOR_EACH_ROW (nests->report->run, instructions, row) {
        struct program_loop *loop = memory_loop_of_code(memory, row->code);
        if (!loop || !report_keeps(nests->report, row->rank, row->thread))
            continue;
        double *sum = SLOT(executions, double, row->code);
        double *most = SLOT(nests->iterations, double, (uintptr_t)loop);
        *sum += (double)row->executions;
        *most = fmax(*most, *sum);
    }
}

double nests_iterations(const struct loop_nests *nests, const struct program_loop *loop)
{
    return *SLOT(nests->iterations, double, (uintptr_t)loop);
}

const struct program_loop *nests_loop_running(const struct loop_nests *nests, const struct program_loop *loop,
                                              double count)
{
    const struct program_loop *best = NULL;
    double least_error = log(COUNT_TOLERANCE);
    for (; loop && loop->is_loop; loop = loop->parent) {
        double error = fabs(log(nests_iterations(nests, loop) / count));
        if (error < least_error) {
            least_error = error;
            best = loop;
        }
    }
    return best;
}

/* Sorts loops into nests. */
struct nest_sorter {
    struct loop_nests *nests;
    GHashTable *weights; /* slots of double, by loop: its own and its inner loops' */
};

static void weigh_loops(struct nest_sorter *sorter, const struct memory *memory)
{
    FOR_EACH_IN (memory->loops, struct program_loop, loop) {
        struct traffic traffic = groups_traffic(loop->groups, &sorter->nests->levels[0].target);
        double weight = or_zero(loop->work.accesses) + or_zero(traffic.fetched_bytes) / sizeof(int);
        for (const struct program_loop *around = loop; around; around = around->parent)
            *SLOT(sorter->weights, double, (uintptr_t)around) += weight;
    }
}

static bool has_weight(const struct nest_sorter *sorter, const struct program_loop *loop)
{
    double own = *SLOT(sorter->weights, double, (uintptr_t)loop);
    double around = *SLOT(sorter->weights, double, (uintptr_t)loop->parent);
    double starts = nests_iterations(sorter->nests, loop->parent);
    return own > MIN_LOOP_WEIGHT * around && own > SMALL_BODY * starts;
}

static bool starts_nest(const struct nest_sorter *sorter, const struct program_loop *loop)
{
    if (!loop->parent)
        return true;
    if (has_weight(sorter, loop))
        FOR_EACH_IN (loop->parent->children, struct program_loop, sibling)
            if (sibling != loop && has_weight(sorter, sibling))
                return true;
    return false;
}

static struct loop_nest *find_nest(struct loop_nests *nests, GHashTable *table, const void *key,
                                   const struct program_loop *root)
{
    struct loop_nest *nest = g_hash_table_lookup(table, key);
    if (nest)
        return nest;
    bool is_call = table == nests->by_call;
    nest = g_new0(struct loop_nest, 1);
    nest->root = root;
    nest->code = is_call ? *(const uint64_t *)key : root->code;
    nest->in_library = is_call || root->in_library;
    for (size_t i = 0; i < MAX_TARGET_LEVELS; i++)
        nest->flows[i] = g_ptr_array_new();
    g_ptr_array_add(nests->all, nest);
    g_hash_table_insert(table, (void *)key, nest);
    return nest;
}

static void add_work(struct loop_nest *nest, const struct code_work *work, double share)
{
    double lanes = work->flop_instructions > 0 ? fmax(work->flops / work->flop_instructions, 1) : 1;
    nest->time_s += share * or_zero(work->time_s);
    nest->accesses += share * or_zero(work->accesses + work->prefetches);
    nest->accessed_bytes += share * or_zero(work->accessed_bytes);
    nest->cost.compute_ns +=
        share * or_zero(work->instructions * INSTRUCTION_NS + work->prefetches * PREFETCH_NS +
                        work->divide_flops / lanes * DIVIDE_NS);
}

static void add_flows(struct loop_nests *nests, struct loop_nest *nest, const struct access_group *group)
{
    struct group_flow *flows = g_new0(struct group_flow, nests->level_count);
    g_hash_table_insert(nests->flows, (void *)group, flows);
    for (size_t i = 0; i < nests->level_count; i++) {
        struct group_flow *flow = &flows[i];
        *flow = (struct group_flow){.group = group, .nest = nest, .level = &nests->levels[i]};
        flow->has_cause = none_or_unknown(group->traced); /* its figures are a guess from other code */
        flow->traffic = group_traffic(group, &flow->level->target);
        flow->fetches = flow->traffic.fetches = or_zero(flow->traffic.fetches);
        flow->misses = flow->traffic.misses = or_zero(flow->traffic.misses);
        flow->writebacks = flow->traffic.writebacks = or_zero(flow->traffic.writebacks);
        flow->tlb_misses = flow->level->is_last ? or_zero(group->tlb_misses[TLB_MODELS - 1]) : 0;
        g_ptr_array_add(nest->flows[i], flow);
        nest->fetches[i] += flow->fetches;
    }
}

static void add_loop(struct nest_sorter *sorter, const struct program_loop *loop)
{
    const struct program_loop *root = loop;
    while (!starts_nest(sorter, root))
        root = root->parent;
    struct loop_nests *nests = sorter->nests;
    struct loop_nest *own = find_nest(nests, nests->by_loop, root, root);
    g_hash_table_insert(nests->by_loop, (void *)loop, own);
    double own_share = 1;
    FOR_EACH_IN (loop->groups, struct access_group, group) {
        struct loop_nest *nest = own;
        if (group->caller.code && group->site_loop) {
            nest = find_nest(nests, nests->by_call, &group->caller.code, group->site_loop);
            double share = fmin(or_zero(group->accesses / loop->work.accesses), own_share);
            add_work(nest, &loop->work, share);
            own_share -= share;
        }
        add_flows(nests, nest, group);
    }
    add_work(own, &loop->work, own_share);
}

static void price_flows(const struct loop_nests *nests, struct loop_nest *nest)
{
    FOR_EACH_IN (nest->flows[0], struct group_flow, flow)
        nest->chases_pointers |= flow->group->pattern == PATTERN_CHASED &&
                                 flow->group->accesses > MIN_FLOW_SHARE * nest->fetches[0];
    for (size_t i = 0; i < nests->level_count; i++)
        FOR_EACH_IN (nest->flows[i], struct group_flow, flow) {
            nest->cost.stream_ns +=
                (flow->fetches + WRITEBACK_COST * flow->writebacks) * flow->level->costs.stream_ns;
            nest->cost.wait_ns += flow->misses * flow_miss_ns(flow) + flow->tlb_misses * TLB_MISS_NS;
        }
    nest->first_cost = nest->cost;
    nest->whole_ns = cost_ns(nest->cost);
}

/* An array that fits the cache, and of which each thread fetches each line about once in the whole run. */
static void mark_resident_flows(const struct loop_nests *nests, const struct data_object *object,
                                size_t level)
{
    const struct cache_target *target = &nests->levels[level].target;
    double bytes = fmax(object->bytes, object->live_bytes), fetched_bytes = 0;
    FOR_EACH_IN (object->groups, struct access_group, group)
        fetched_bytes += nests_flow(nests, group, &nests->levels[level])->traffic.fetched_bytes;
    if (at_least_or_unknown(bytes, target->bytes) ||
        at_least_or_unknown(fetched_bytes,
                            REPEATED_PASSES * bytes * (double)report_facts(nests->report)->cores))
        return;
    FOR_EACH_IN (object->groups, struct access_group, group) {
        struct group_flow *flow = nests_flow(nests, group, &nests->levels[level]);
        flow->is_resident = flow->has_cause = true;
    }
}

static void nest_destroy(void *data)
{
    struct loop_nest *nest = data;
    for (size_t i = 0; i < MAX_TARGET_LEVELS; i++)
        g_ptr_array_unref(nest->flows[i]);
    position_destroy(nest->position);
    g_free(nest);
}

struct loop_nests *nests_create(struct report *report)
{
    const struct memory *memory = report_memory(report);
    struct loop_nests *nests = g_new0(struct loop_nests, 1);
    nests->report = report;
    nests->all = g_ptr_array_new_with_free_func(nest_destroy);
    nests->flows = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    nests->iterations = slots_create();
    nests->calling_loops = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    nests->by_loop = g_hash_table_new(NULL, NULL);
    nests->by_call = g_hash_table_new(g_int64_hash, g_int64_equal);
    nests->messages = g_ptr_array_new_with_free_func((GDestroyNotify)position_destroy);
    nests->ranks = report->rank == EVERY_ID ? fmax((double)report_facts(report)->ranks, 1) : 1;
    nests->has_windows = report_facts(report)->mode != MODE_FULL;
    choose_levels(nests);
    count_iterations(nests);

    g_autoptr(GHashTable) weights = slots_create();
    struct nest_sorter sorter = {nests, weights};
    weigh_loops(&sorter, memory);
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        add_loop(&sorter, loop);
    FOR_EACH_IN (nests->all, struct loop_nest, nest)
        price_flows(nests, nest);
    FOR_EACH_IN (memory->objects, struct data_object, object)
        for (size_t i = 0; i < nests->level_count; i++)
            mark_resident_flows(nests, object, i);
    nests_place(nests);
    return nests;
}

void nests_destroy(struct loop_nests *nests)
{
    g_ptr_array_unref(nests->all);
    g_ptr_array_unref(nests->messages);
    g_hash_table_unref(nests->calling_loops);
    g_hash_table_unref(nests->by_loop);
    g_hash_table_unref(nests->by_call);
    g_hash_table_unref(nests->flows);
    g_hash_table_unref(nests->iterations);
    g_free(nests);
}

struct group_flow *nests_flow(const struct loop_nests *nests, const struct access_group *group,
                              const struct judged_level *level)
{
    struct group_flow *flows = g_hash_table_lookup(nests->flows, group);
    return flows ? &flows[level->index] : NULL;
}
