/* Loops and their work, from the time samples and the translator's counts. */
#include "analysis/model/cache/count_balance.h"
#include "analysis/model/cache/count_errors.h"
#include "analysis/model/cache/shared_data.h"
#include "analysis/model/run/loop_labels.h"
#include "analysis/model/run/names.h"

#include <string.h>

static const enum table_id pooled_tables[] = {TABLE_instructions, TABLE_touches,    TABLE_fetches,
                                              TABLE_writebacks,   TABLE_reuses,     TABLE_patterns,
                                              TABLE_strides,      TABLE_prefetches, TABLE_sharing};

static struct code_place to_code_place(uint64_t code, struct named_place place)
{
    return (struct code_place){code, place.function, place.inlined, place.file, (unsigned)place.line};
}

struct code_place code_place_of(const struct run *run, uint64_t code)
{
    return to_code_place(code, place_of_code(run, code));
}

static void add_error(struct count_error *sum, struct count_error part)
{
    sum->scatter += part.scatter;
    sum->doubt += part.doubt;
}

void work_add(struct code_work *sum, const struct code_work *part)
{
    sum->time_s += part->time_s;
    sum->samples += part->samples;
    /* A loop that no window counted is missing from sampled totals too. */
    if (part->basis == BASIS_UNAVAILABLE)
        return;
    sum->instructions += part->instructions;
    sum->accesses += part->accesses;
    sum->reads += part->reads;
    sum->writes += part->writes;
    sum->accessed_bytes += part->accessed_bytes;
    sum->prefetches += part->prefetches;
    sum->traced += part->traced;
    sum->flops += part->flops;
    for (int i = 0; i < PRECISIONS; i++)
        sum->flops_by_precision[i] += part->flops_by_precision[i];
    sum->vector_flops += part->vector_flops;
    sum->fma_flops += part->fma_flops;
    sum->divide_flops += part->divide_flops;
    sum->flop_instructions += part->flop_instructions;
    sum->vector_bytes += part->vector_bytes;
    sum->most_executions = MAX(sum->most_executions, part->most_executions);
    sum->counted += part->counted;
    add_error(&sum->accesses_error, part->accesses_error);
    add_error(&sum->flops_error, part->flops_error);
    sum->basis = basis_worst(sum->basis, part->basis);
}

static struct count_error error_of(const struct instructions_row *row, double count)
{
    double each = or_else(share_of(count, (double)row->executions), 0);
    return (struct count_error){each * (double)row->scatter, each * (double)row->doubt};
}

static struct code_work work_of_instruction(const struct instructions_row *row,
                                            const struct profiled_processor *processor)
{
    const double element_bytes[PRECISIONS] = {0, 2, 4, 8, processor->extended_bytes};
    double accesses = (double)row->accesses, flops = (double)row->flops, executions = (double)row->executions;
    bool is_prefetch = row->traits & TRAIT_PREFETCH;
    size_t precision = row->precision < PRECISIONS ? row->precision : PRECISION_NONE;
    struct code_work work = {
        .instructions = (double)row->instructions,
        .accesses = accesses,
        .reads = row->traits & TRAIT_READ ? accesses : 0,
        .writes = row->traits & TRAIT_WRITE ? accesses : 0,
        .accessed_bytes = accesses * (double)row->access_bytes,
        .prefetches = is_prefetch ? executions : 0,
        .traced = (double)(is_prefetch ? row->traced : row->traced_accesses),
        .flops = flops,
        .vector_flops = row->lanes > 1 ? flops : 0,
        .fma_flops = row->traits & TRAIT_FMA ? flops : 0,
        .divide_flops = row->traits & TRAIT_DIVIDE ? flops : 0,
        .flop_instructions = flops > 0 ? executions : 0,
        .vector_bytes = flops > 0 ? executions * (double)row->lanes * element_bytes[precision] : 0,
        .most_executions = executions,
        .counted = (double)row->counted,
        .accesses_error = error_of(row, accesses),
        .flops_error = error_of(row, flops),
    };
    work.flops_by_precision[precision] = flops;
    return work;
}

static void destroy_loop(void *data)
{
    struct program_loop *loop = data;
    g_free(loop->id);
    g_ptr_array_unref(loop->children);
    g_ptr_array_unref(loop->groups);
    g_free(loop);
}

static struct program_loop *add_loop(struct memory *memory, GHashTable *index, uint64_t code,
                                     struct named_place place)
{
    struct program_loop *loop = g_new(struct program_loop, 1);
    *loop = (struct program_loop){.code = code,
                                  .in_library = place.module_kind != MODULE_PROGRAM,
                                  .children = g_ptr_array_new(),
                                  .function = place.function_id,
                                  .place = to_code_place(code, place),
                                  .groups = g_ptr_array_new()};
    g_hash_table_insert(index, &loop->code, loop);
    g_ptr_array_add(memory->loops, loop);
    return loop;
}

/* Adds a loop, and those around it that are missing. */
static struct program_loop *add_nest(struct memory *memory, const struct loops_row *row)
{
    struct report *report = memory->index->report;
    struct program_loop *innermost = NULL, *child = NULL;
    for (bool is_new = true; row && is_new; row = FIND_ROW(report->run, loops, .loop = row->parent)) {
        struct program_loop *loop = g_hash_table_lookup(memory->index->loops, &row->loop);
        is_new = !loop;
        if (is_new) {
            loop = add_loop(memory, memory->index->loops, row->loop, place_of_loop(report->run, row->loop));
            loop->id = g_strdup(loop_label(report, row->loop));
            loop->is_loop = true;
            loop->depth = (unsigned)row->depth;
        }
        if (child) {
            child->parent = loop;
            g_ptr_array_add(loop->children, child);
        } else {
            innermost = loop;
        }
        child = loop;
        if (!row->parent)
            break;
    }
    return innermost;
}

/* NULL outside loops. */
static const struct loops_row *find_holder(const struct run *run, uint64_t code, uint64_t *function)
{
    const struct codes_row *row = FIND_ROW(run, codes, .code = code);
    *function = row ? row->function : code;
    return row && row->loop ? FIND_ROW(run, loops, .loop = row->loop) : NULL;
}

struct program_loop *memory_loop_of_code(const struct memory *memory, uint64_t code)
{
    uint64_t function;
    const struct loops_row *row = find_holder(memory->index->report->run, code, &function);
    return row ? g_hash_table_lookup(memory->index->loops, &row->loop)
               : g_hash_table_lookup(memory->index->functions, &function);
}

struct program_loop *memory_need_loop(struct memory *memory, uint64_t code)
{
    struct program_loop *loop = memory_loop_of_code(memory, code);
    if (loop)
        return loop;
    const struct run *run = memory->index->report->run;
    uint64_t function;
    const struct loops_row *row = find_holder(run, code, &function);
    if (row)
        return add_nest(memory, row);
    loop = add_loop(memory, memory->index->functions, function, place_of_function(run, function));
    const struct functions_row *named = FIND_ROW(run, functions, .function = function);
    loop->id = g_strdup_printf("func%td", named ? named - ROWS(run, functions) + 1 : 0);
    return loop;
}

struct program_loop *memory_find_loop(const struct memory *memory, const char *id)
{
    uint64_t numbered = loop_label_find(memory->index->report, id);
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        if (g_ascii_strcasecmp(loop->id, id) == 0 || (loop->is_loop && loop->code == numbered))
            return loop;
    return NULL;
}

static struct run *pool_rows(const struct report *selection)
{
    struct run *pool = run_create("", "");
    if (report_lacks_thread(selection))
        return pool;
    for (size_t i = 0; i < G_N_ELEMENTS(pooled_tables); i++) {
        enum table_id table = pooled_tables[i];
        size_t cells = table_schemas[table].row_cells;
        uint64_t *copy = g_new0(uint64_t, cells);
        for (size_t number = 0; number < selection->run->tables[table].rows; number++) {
            const uint64_t *row = run_row(selection->run, table, number);
            if (!report_keeps(selection, row[0], row[1]))
                continue;
            memcpy(copy + PER_THREAD, row + PER_THREAD, (cells - PER_THREAD) * sizeof *row);
            run_add_row(pool, table, copy);
        }
        g_free(copy);
    }
    return pool;
}

static struct windows_row sum_windows(struct memory *memory, const struct report *selection)
{
    struct memory_index *index = memory->index;
    struct windows_row sum = {0};
    FOR_EACH_ROW (selection->run, windows, row) {
        if (report_keeps(selection, row->rank, row->thread)) {
            row_add(TABLE_windows, &sum, row);
            index->traced_threads += row->trace_windows > 0;
        }
    }
    FOR_EACH_ROW (selection->run, ranks, rank) {
        if (report_keeps_rank(selection, rank->rank)) {
            index->footprint_bytes = MAX(index->footprint_bytes, (double)rank->peak_memory_bytes);
            index->ranks++;
        }
    }
    index->is_one_thread = selection->thread != EVERY_ID;
    enum mode mode = report_facts(index->report)->mode;
    index->counted_share = fmin(1, (double)sum.count_ns / (double)sum.covered_ns);
    index->uncovered_share = or_else(share_of((double)sum.uncovered_ns, (double)sum.covered_ns), 0);
    index->count_basis = mode == MODE_SAMPLE || sum.gaps ? BASIS_SAMPLED : BASIS_EXACT;
    return sum;
}

static const char *why_no_counts(const struct report *selection, const struct run_facts *facts)
{
    if (facts->mode == MODE_TIME)
        return "SPOT_MODE=time does not look at instructions or memory; the default mode does.";
    if (facts->no_samples)
        return facts->no_samples;
    if (report_lacks_thread(selection))
        return "A rank of this size keeps its instructions only as sums over its threads.";
    if (selection->run->folded && (selection->rank != EVERY_ID || selection->thread != EVERY_ID))
        return "A run of this size keeps its instructions only as sums over all ranks and threads.";
    FOR_EACH_ROW (selection->run, notes, note)
        if (g_str_equal(run_text(selection->run, note->topic), "translator"))
            return run_text(selection->run, note->message);
    return "No window saw this code run. Profile a longer run, or set SPOT_MODE=full.";
}

static void add_work(struct memory *memory, const struct report *selection, const struct run *pool)
{
    FOR_EACH_ROW (selection->run, samples, sample) {
        if (sample->activity != ACTIVITY_WORK || !report_keeps(selection, sample->rank, sample->thread))
            continue;
        struct code_work *work = &memory_need_loop(memory, sample->code)->work;
        work->time_s += (double)sample->time_ns / 1e9;
        work->samples += (double)sample->samples;
    }
    const struct profiled_processor *processor = report_facts(memory->index->report)->processor;
    FOR_EACH_ROW (pool, instructions, row) {
        struct code_work work = work_of_instruction(row, processor);
        work_add(&memory_need_loop(memory, row->code)->work, &work);
    }
}

static int compare_loops(const void *left, const void *right)
{
    const struct program_loop *a = left, *b = right;
    int order = compare_falling(a->work.time_s, b->work.time_s);
    if (!order)
        order = compare_falling(or_else(a->work.accesses, 0), or_else(b->work.accesses, 0));
    return order ? order : strcmp(a->id, b->id);
}

static void explain_gaps(struct memory *memory, const struct report *selection, const struct run *pool)
{
    enum mode mode = report_facts(memory->index->report)->mode;
    if (!ROW_COUNT(pool, instructions))
        memory->no_traffic = memory->no_counts =
            why_no_counts(selection, report_facts(memory->index->report));
    else if (mode == MODE_COUNT)
        memory->no_traffic = "SPOT_MODE=count does not look at addresses; the default mode and full mode do.";
    else if (none_or_unknown(memory->work.traced))
        memory->no_traffic = "No trace window saw this code touch memory. If it does, profile a longer run, "
                             "or set SPOT_MODE=full.";
}

struct memory *memory_create(struct report *report, uint64_t rank, uint64_t thread)
{
    const struct report selection = {.run = report->run, .rank = rank, .thread = thread};
    struct memory *memory = g_new(struct memory, 1);
    *memory = (struct memory){.loops = g_ptr_array_new_with_free_func(destroy_loop),
                              .groups = g_ptr_array_new_with_free_func(access_group_destroy),
                              .objects = g_ptr_array_new_with_free_func(data_object_destroy),
                              .reuses = g_ptr_array_new_with_free_func(g_free),
                              .sharings = g_ptr_array_new_with_free_func(g_free),
                              .index = g_new(struct memory_index, 1)};
    *memory->index = (struct memory_index){.report = report,
                                           .loops = g_hash_table_new(g_int64_hash, g_int64_equal),
                                           .functions = g_hash_table_new(g_int64_hash, g_int64_equal),
                                           .objects = g_hash_table_new(g_int64_hash, g_int64_equal)};
    struct run *pool = pool_rows(&selection);
    struct windows_row windows = sum_windows(memory, &selection);
    count_balance_apply(memory, &selection, pool);
    add_work(memory, &selection, pool);
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        work_add(&memory->work, &loop->work);
    explain_gaps(memory, &selection, pool);
    if (!memory->no_traffic)
        memory_add_groups(memory, pool);
    count_errors_judge(memory, &windows);
    sort_items(memory->loops, compare_loops);
    run_destroy(pool);
    return memory;
}

void memory_destroy(struct memory *memory)
{
    g_hash_table_unref(memory->index->loops);
    g_hash_table_unref(memory->index->functions);
    g_hash_table_unref(memory->index->objects);
    g_clear_pointer(&memory->index->shared, shared_data_destroy);
    g_free(memory->index);
    g_ptr_array_unref(memory->loops);
    g_ptr_array_unref(memory->groups);
    g_ptr_array_unref(memory->objects);
    g_ptr_array_unref(memory->reuses);
    g_ptr_array_unref(memory->sharings);
    g_free(memory);
}

static void *build_memory(struct report *report)
{
    return memory_create(report, report->rank, report->thread);
}

const struct memory *report_memory(struct report *report)
{
    static const struct model_kind kind = {build_memory, (GDestroyNotify)memory_destroy};
    return report_model(report, &kind);
}
