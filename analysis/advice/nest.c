#include "analysis/advice/nest.h"

#include "analysis/advice/placing.h"
#include "analysis/advice/prefetch.h"
#include "analysis/base/numbers.h"
#include "analysis/base/slots.h"
#include "analysis/model/run/facts.h"

static double or_zero(double value)
{
    return isfinite(value) ? value : 0;
}

double nests_modelled_ns(const struct loop_nests *nests, const struct demands *demands)
{
    struct terms terms = demands_terms(demands, &nests->cost_levels, nests->prices),
                 likely = terms_likely(&terms);
    return terms_total_ns(&likely, NULL);
}

static struct prices nest_prices(const struct loop_nests *nests, const struct loop_nest *nest)
{
    return nests->is_of_run ? prices_for_threads(nests->report, nest->threads) : *nests->prices;
}

const struct time_fit *nest_fit(const struct loop_nests *nests, struct loop_nest *nest)
{
    if (nest->fit)
        return nest->fit;
    struct prices prices = nest_prices(nests, nest);
    struct terms terms = demands_terms(&nest->first, &nests->cost_levels, &prices);
    return nest->fit =
               time_fit_create(&terms, &prices, nests->is_timed && nests->is_of_run ? nest->own_ns : NAN,
                               work_time_error(&nest->work));
}

struct saving nest_saving(const struct loop_nests *nests, struct loop_nest *nest, const struct demands *after,
                          bool is_thorough)
{
    struct prices prices = nest_prices(nests, nest);
    struct terms terms = demands_terms(after, &nests->cost_levels, &prices);
    return time_fit_saving(nest_fit(nests, nest), &terms, is_thorough);
}

double nest_share(const struct loop_nests *nests, const struct loop_nest *nest)
{
    return nests->is_timed ? share_or_zero(nest->own_ns / nest->threads, nests->thread_s * 1e9)
                           : share_or_zero(nests_modelled_ns(nests, &nest->first), nests->modelled_ns);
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

static void choose_levels(struct loop_nests *nests)
{
    const struct cost_levels *levels = &nests->cost_levels;
    nests->cost_levels = cost_levels_of(nests->report, true);
    nests->level_count = levels->count;
    for (size_t i = 0; i < levels->count; i++)
        nests->levels[i] = (struct judged_level){.target = levels->targets[i],
                                                 .ways = levels->ways[i],
                                                 .source = cost_levels_source(levels, i),
                                                 .is_nearest = i == 0,
                                                 .is_last = i + 1 == levels->count,
                                                 .index = i};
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
    /* The few instructions of an outer loop may all carry the lines of the inner one. */
    FOR_EACH_IN (memory->loops, const struct program_loop, loop) {
        const struct machine_body *body = loop->parent ? loop_code_of(nests->report, loop)->main : NULL;
        double *around = SLOT(nests->iterations, double, (uintptr_t)loop->parent);
        *around = body && *around < body->runs / COUNT_TOLERANCE ? body->runs : *around;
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
    nest->loops = g_ptr_array_new();
    for (size_t i = 0; i < MAX_TARGET_LEVELS; i++)
        nest->flows[i] = g_ptr_array_new();
    g_ptr_array_add(nests->all, nest);
    g_hash_table_insert(table, (void *)key, nest);
    return nest;
}

static void add_work(const struct loop_nests *nests, struct loop_nest *nest, const struct program_loop *loop,
                     double share)
{
    nest->own_ns += share * loop_own_ns(nests->report, loop);
    nest->accesses += share * or_zero(loop->work.accesses + loop->work.prefetches);
    nest->accessed_bytes += share * or_zero(loop->work.accessed_bytes);
    demands_add_core(&nest->first, nests->report, loop, share);
    if (share == 0 || g_ptr_array_find(nest->loops, loop, NULL))
        return;
    work_add(&nest->work, &loop->work);
    g_ptr_array_add(nest->loops, (void *)loop);
    if (!nest->main || loop->work.instructions > or_zero(nest->main->work.instructions))
        nest->main = loop;
}

/* A group's flows, one for each level. */
struct group_flows {
    struct group_flow at[MAX_TARGET_LEVELS];
    struct group_delays delays;
};

static void add_flows(struct loop_nests *nests, struct loop_nest *nest, const struct access_group *group)
{
    struct group_flows *flows = g_new(struct group_flows, 1);
    g_hash_table_insert(nests->flows, (void *)group, flows);
    flows->delays = demands_group_delays(nests->report, group, &nests->cost_levels);
    demands_add_group(&nest->first, nests->report, group, &nests->cost_levels);
    for (size_t i = 0; i < nests->level_count; i++) {
        struct group_flow *flow = &flows->at[i];
        *flow = (struct group_flow){.group = group,
                                    .nest = nest,
                                    .level = &nests->levels[i],
                                    .delays = &flows->delays,
                                    .miss_kind = demands_miss_kind(nests->report, group)};
        flow->has_cause = none_or_unknown(group->traced); /* its figures are a guess from other code */
        flow->traffic = group_traffic(group, &flow->level->target);
        flow->fetches = flow->traffic.fetches = or_zero(flow->traffic.fetches);
        flow->traffic.misses = or_zero(flow->traffic.misses);
        flow->misses = demands_misses(group, &flow->traffic);
        flow->writebacks = flow->traffic.writebacks = or_zero(flow->traffic.writebacks);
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
            add_work(nests, nest, loop, share);
            own_share -= share;
        }
        add_flows(nests, nest, group);
    }
    add_work(nests, own, loop, own_share);
}

static void finish_nest(struct loop_nests *nests, struct loop_nest *nest)
{
    FOR_EACH_IN (nest->flows[0], struct group_flow, flow)
        nest->chases_pointers |=
            flow->miss_kind == MISS_CHASED && flow->group->accesses > MIN_FLOW_SHARE * nest->fetches[0];
    /* A cache that the user names is not the one that ran, so its gains are not held to this core's
     * latencies. */
    if (!nests->is_of_run)
        nest->first.core.chain_ns = nest->first.core.branch_ns = 0;
    for (size_t i = 0; i < nests->level_count; i++)
        FOR_EACH_IN (nest->flows[i], struct group_flow, flow)
            if (flow->group->prefetches > 0)
                nest->first.lines[i].misses[flow->miss_kind] += flow->misses =
                    prefetch_late_lines(nests, flow);
    nest->left = nest->first;
    nests->modelled_ns += nests_modelled_ns(nests, &nest->first);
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
    g_ptr_array_unref(nest->loops);
    time_fit_destroy(nest->fit);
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
    nests->nothing = g_ptr_array_new();
    nests->iterations = slots_create();
    nests->calling_loops = g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, g_free);
    nests->by_loop = g_hash_table_new(NULL, NULL);
    nests->by_call = g_hash_table_new(g_int64_hash, g_int64_equal);
    nests->messages = g_ptr_array_new_with_free_func((GDestroyNotify)position_destroy);
    nests->ranks = report->rank == EVERY_ID ? fmax((double)report_facts(report)->ranks, 1) : 1;
    nests->has_windows = report_facts(report)->mode != MODE_FULL;
    nests->is_timed = report_is_timed(report);
    nests->is_of_run = !report_cache_targets(report)->is_explicit;
    nests->prices = &nests->own_prices;
    nests->own_prices = *report_prices(report);
    /* A cache that the user names stands for a full node's, where write-backs take their turn on the bus. */
    if (!nests->is_of_run)
        nests->own_prices.ns[PRICE_MEMORY_WRITEBACK] =
            SHARED_WRITEBACK * nests->own_prices.ns[PRICE_MEMORY_STREAM];
    choose_levels(nests);
    count_iterations(nests);

    g_autoptr(GHashTable) weights = slots_create();
    struct nest_sorter sorter = {nests, weights};
    weigh_loops(&sorter, memory);
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        add_loop(&sorter, loop);
    FOR_EACH_IN (nests->all, struct loop_nest, nest)
        finish_nest(nests, nest);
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
    g_ptr_array_unref(nests->nothing);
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
    struct group_flows *flows = g_hash_table_lookup(nests->flows, group);
    return flows ? &flows->at[level->index] : NULL;
}
