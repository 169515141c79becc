#include "analysis/model/cache/group_sources.h"

#include "analysis/base/slots.h"
#include "analysis/model/run/names.h"

static void clear_source(void *source)
{
    g_free(((struct group_source *)source)->evidence);
}

static void destroy_instruction(void *instruction)
{
    g_ptr_array_unref(((struct access_instruction *)instruction)->sources);
    g_free(instruction);
}

static double share_of_one(double weighted, double squares)
{
    return fmin(1, squares * WEIGHTED_SQUARE_UNIT / (weighted * weighted));
}

static struct access_instruction *add_instruction(struct group_sources *sources, uint64_t code,
                                                  double usual_scale)
{
    const struct instructions_row *row = FIND_ROW(sources->pool, instructions, .code = code);
    struct access_instruction *instruction = g_new(struct access_instruction, 1);
    *instruction = (struct access_instruction){
        .code = code, .scale = usual_scale, .close_scale = usual_scale, .sources = g_ptr_array_new()};
    if (row) {
        bool is_prefetch = row->traits & TRAIT_PREFETCH && code;
        instruction->traits = code ? (unsigned)row->traits : 0;
        instruction->access_bytes = (unsigned)row->access_bytes;
        instruction->events = (double)(is_prefetch ? row->executions : row->accesses);
        instruction->traced = (double)(is_prefetch ? row->traced : row->traced_accesses);
        double weighted = (double)row->weighted;
        double close = MAX(weighted - (double)row->skimmed, 0), squares = (double)row->weighted_squares;
        instruction->stretch_share = share_of_one(weighted, squares);
        instruction->look_share = share_of_one(close, MAX(squares - (double)row->skimmed_squares, 0));
        if (code && row->weighted)
            instruction->scale = instruction->events / weighted;
        if (row->weighted)
            instruction->close_scale = close > 0 ? instruction->scale * weighted / close : 0;
    }
    g_hash_table_insert(sources->instructions, &instruction->code, instruction);
    return instruction;
}

/* Keeps, for each function of a library, the program's call that most of its time hangs under. The table
 * `calls` of a run of its own serves as the map: `target` is the function. */
static void find_usual_callers(struct group_sources *sources, const struct run *run)
{
    struct run *times = run_create("", "");
    FOR_EACH_ROW (run, samples, sample) {
        struct named_place place = place_of_code(run, sample->code);
        if (place.module_kind == MODULE_LIBRARY && sample->activity == ACTIVITY_WORK)
            ADD_ROW(times, calls, .site = program_call_on_path(run, sample->path),
                    .target = place.function_id, .calls = sample->time_ns);
    }
    g_autoptr(GHashTable) busiest = g_hash_table_new(g_int64_hash, g_int64_equal);
    FOR_EACH_ROW (times, calls, call) {
        const struct calls_row *best = g_hash_table_lookup(busiest, &call->target);
        if (!best || call->calls > best->calls)
            g_hash_table_insert(busiest, (void *)&call->target, (void *)call);
    }
    g_autoptr(GList) instructions = g_hash_table_get_values(sources->instructions);
    for (const GList *each = instructions; each; each = each->next) {
        struct access_instruction *instruction = each->data;
        const struct codes_row *code = FIND_ROW(run, codes, .code = instruction->code);
        const struct calls_row *best = code ? g_hash_table_lookup(busiest, &code->function) : NULL;
        instruction->usual_caller = best ? best->site : 0;
    }
    run_destroy(times);
}

struct group_source *group_sources_find(const struct group_sources *sources, uint64_t code, uint64_t caller,
                                        uint64_t object)
{
    const struct access_instruction *instruction = g_hash_table_lookup(sources->instructions, &code);
    return FIND_SLOT(sources->by_key, code, caller || !instruction ? caller : instruction->usual_caller,
                     object);
}

struct group_source *group_sources_find_nearest(const struct group_sources *sources, uint64_t code,
                                                uint64_t caller, uint64_t object)
{
    struct group_source *best = group_sources_find(sources, code, caller, object);
    const struct access_instruction *instruction = g_hash_table_lookup(sources->instructions, &code);
    if (best || !instruction)
        return best;
    FOR_EACH_IN (instruction->sources, struct group_source, source)
        if (!best || source->touches > best->touches)
            best = source;
    return best;
}

static struct group_source *need_source(struct group_sources *sources, const uint64_t *key,
                                        double usual_scale)
{
    struct group_source *source = group_sources_find(sources, key[0], key[1], key[2]);
    if (source)
        return source;
    struct access_instruction *instruction = g_hash_table_lookup(sources->instructions, key);
    if (!instruction)
        instruction = add_instruction(sources, key[0], usual_scale);
    uint64_t caller = key[1] ? key[1] : instruction->usual_caller;
    source = SLOT(sources->by_key, struct group_source, key[0], caller, key[2]);
    *source = (struct group_source){key[0], caller, key[2], .instruction = instruction};
    g_ptr_array_add(sources->list, source);
    g_ptr_array_add(instruction->sources, source);
    return source;
}

static struct walk_evidence *need_evidence(struct group_source *source)
{
    if (!source->evidence)
        source->evidence = g_new0(struct walk_evidence, 1);
    return source->evidence;
}

struct group_sources *group_sources_create(const struct memory *memory, const struct run *pool)
{
    static const enum table_id keyed_tables[] = {TABLE_touches, TABLE_fetches,  TABLE_writebacks,
                                                 TABLE_reuses,  TABLE_patterns, TABLE_strides,
                                                 TABLE_sharing};
    double weighted = 0;
    FOR_EACH_ROW (pool, instructions, row)
        weighted += (double)row->weighted;
    double usual_scale =
        (memory->work.accesses + memory->work.prefetches) / (weighted > 0 ? weighted : memory->work.traced);
    struct group_sources *sources = g_new(struct group_sources, 1);
    *sources = (struct group_sources){
        pool, g_hash_table_new_full(g_int64_hash, g_int64_equal, NULL, destroy_instruction), slots_create(),
        g_ptr_array_new_with_free_func(clear_source)};
    FOR_EACH_ROW (pool, instructions, row)
        if (row->accesses || row->traits & TRAIT_PREFETCH)
            add_instruction(sources, row->code, usual_scale);
    find_usual_callers(sources, memory->index->report->run);
    for (size_t i = 0; i < G_N_ELEMENTS(keyed_tables); i++)
        for (size_t number = 0; number < pool->tables[keyed_tables[i]].rows; number++)
            need_source(sources, run_row(pool, keyed_tables[i], number) + PER_THREAD, usual_scale);
    FOR_EACH_ROW (pool, instructions, row) {
        const struct access_instruction *instruction = g_hash_table_lookup(sources->instructions, &row->code);
        if (instruction && !instruction->sources->len)
            need_source(sources,
                        (uint64_t[]){row->code, 0, instruction->traits & TRAIT_STACK ? STACK_OBJECT : 0},
                        usual_scale);
    }
    FOR_EACH_ROW (pool, touches, row) {
        struct group_source *source = SOURCE_OF(sources, row);
        source->touches += (double)row->accesses;
        source->close_touches += MAX((double)row->accesses - (double)row->skimmed, 0);
    }
    FOR_EACH_ROW (pool, patterns, row)
        walk_evidence_add_pattern(need_evidence(SOURCE_OF(sources, row)), row);
    FOR_EACH_ROW (pool, strides, row)
        walk_evidence_add_stride(need_evidence(SOURCE_OF(sources, row)), row);
    return sources;
}

void group_sources_destroy(struct group_sources *sources)
{
    g_ptr_array_unref(sources->list);
    g_hash_table_unref(sources->by_key);
    g_hash_table_unref(sources->instructions);
    g_free(sources);
}

double group_source_share(const struct group_source *source)
{
    double touches = 0;
    FOR_EACH_IN (source->instruction->sources, struct group_source, each)
        touches += each->touches;
    return touches > 0 ? source->touches / touches : 1.0 / source->instruction->sources->len;
}

/* Its part of the accesses that close looks saw. */
static double source_close_share(const struct group_source *source)
{
    double touches = 0;
    FOR_EACH_IN (source->instruction->sources, struct group_source, each)
        touches += each->close_touches;
    return touches > 0 ? source->close_touches / touches : group_source_share(source);
}

double group_source_scale(const struct group_source *source, unsigned tier)
{
    const struct access_instruction *instruction = source->instruction;
    if (tier > 0)
        return instruction->scale;
    return instruction->close_scale *
           or_else(share_of(group_source_share(source), source_close_share(source)), 1);
}

static uint64_t steps_of(const struct walk_evidence *evidence)
{
    return evidence ? evidence->pattern.steps[0] : 0;
}

const struct walk_evidence *group_source_evidence(const struct group_source *source)
{
    const struct walk_evidence *best = source->evidence;
    if (steps_of(best))
        return best;
    FOR_EACH_IN (source->instruction->sources, struct group_source, each)
        if (steps_of(each->evidence) > steps_of(best))
            best = each->evidence;
    return best;
}
