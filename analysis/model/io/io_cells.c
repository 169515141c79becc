#include "analysis/model/io/io_cells.h"

#include "analysis/base/slots.h"
#include "analysis/model/calls/io_targets.h"
#include "analysis/model/calls/time_use.h"
#include "analysis/model/run/names.h"
#include "profile/io_families.h"

#include <string.h>

/* Calls on files that take less than this on one path have their time from the clock, which tells it better
 * than a few samples or none. */
#define FEW_SAMPLES_NS 40e6

static const char *const kind_names[IO_KIND_COUNT] = {
    [IO_UNKNOWN] = "(no file known)", [IO_FILE] = "(other files)",
    [IO_MISSING] = "(failed names)",  [IO_PIPE] = "(pipes)",
    [IO_SOCKET] = "(sockets)",        [IO_TERMINAL] = "(terminals)",
    [IO_DEVICE] = "(devices)",        [IO_SYSTEM] = "(system files)",
    [IO_OF_MPI] = "(MPI's own files)"};

/* What time is shared by, from the surest link to the loosest. */
enum io_link {
    LINK_PATH,
    LINK_LINE,
    LINK_LINE_OF_ANY_RANK, /* in a collective call, some ranks write for all */
    LINK_FUNCTION,
    LINK_COUNT
};

struct io_pool {
    GPtrArray *cells;
    GArray *weights;
    double weight;
};

struct io_builder {
    struct report *report;
    GStringChunk *texts;
    GPtrArray *cells;
    GHashTable *families;
    GHashTable *members; /* the number of names in each family; NAN if a rank has folded some */
    GHashTable *by_key, *pools, *places_in_pools;
    GPtrArray *pool_list;
};

/* Where a call comes from. */
struct io_origin {
    uint64_t site, line, function;
    struct io_call call;
};

static struct io_origin find_origin(struct report *report, uint64_t code, uint64_t path)
{
    struct io_origin origin = {.call = io_call_at(report, code, path)};
    origin.site = origin.call.work ? origin.call.site : program_site_of(report->run, 0, path);
    struct named_place place = place_of_code(report->run, origin.site);
    /* What is flushed at exit has no other frame of the program's. */
    if (!origin.site || strcmp(place.function, "_start") == 0)
        return (struct io_origin){.call = origin.call};
    origin.line = place.line ? id_mix(text_id(place.file, strlen(place.file)), place.line) : origin.site;
    origin.function = place.function_id;
    return origin;
}

static struct io_cell *need_cell(struct io_builder *builder, uint64_t rank, const struct io_origin *origin,
                                 const struct io_cell *target)
{
    struct io_cell **cell =
        SLOT(builder->by_key, struct io_cell *, rank, origin->line, target->kind, (uintptr_t)target->path);
    if (!*cell) {
        g_ptr_array_add(builder->cells, *cell = g_new(struct io_cell, 1));
        **cell = (struct io_cell){.rank = rank,
                                  .line = origin->line,
                                  .site = origin->site,
                                  .kind = target->kind,
                                  .path = target->path,
                                  .files = target->files,
                                  .file = target->file};
    }
    return *cell;
}

static void suggest_function(struct io_cell *cell, const char *function, double time_s)
{
    if (function && (!cell->function || time_s > cell->function_s)) {
        cell->function = function;
        cell->function_s = time_s;
    }
}

static void count_members(struct io_builder *builder)
{
    GHashTableIter names;
    g_hash_table_iter_init(&names, builder->families);
    for (void *name, *pattern; g_hash_table_iter_next(&names, &name, &pattern);)
        *SLOT(builder->members, double, text_id(pattern, strlen(pattern))) +=
            strpbrk(run_text(builder->report->run, GPOINTER_TO_SIZE(name)), "*?") ? NAN : 1;
}

/* A random part reads better as one wildcard. */
static const char *keep_pattern(struct io_builder *builder, const char *pattern)
{
    g_autoptr(GString) words = g_string_new(NULL);
    while (*pattern) {
        size_t open = strspn(pattern, "?");
        g_string_append_c(words, open > 1 ? '*' : *pattern);
        pattern += MAX(open, 1);
    }
    return g_string_chunk_insert_const(builder->texts, words->str);
}

static struct io_cell find_target(struct io_builder *builder, const struct io_calls_row *row)
{
    const struct run *run = builder->report->run;
    struct io_cell target = {.kind = row->kind < IO_KIND_COUNT ? row->kind : IO_UNKNOWN, .files = NAN};
    const char *name = run_text(run, row->file);
    const char *pattern = g_hash_table_lookup(builder->families, GSIZE_TO_POINTER(row->file));
    target.file = row->file;
    if (target.kind != IO_FILE || !*name) {
        target.path = kind_names[target.kind];
    } else if (pattern) {
        target.path = keep_pattern(builder, pattern);
        target.files = *SLOT(builder->members, double, text_id(pattern, strlen(pattern)));
    } else {
        target.path = g_string_chunk_insert_const(builder->texts, name);
        target.files = run_has_note(run, REDACTED_TOPIC) ? NAN : 1;
    }
    return target;
}

static void add_to_pool(struct io_builder *builder, enum io_link link, uint64_t rank, uint64_t place,
                        struct io_cell *cell, double weight)
{
    if (!place)
        return;
    struct io_pool *pool = SLOT(builder->pools, struct io_pool, link, rank, place);
    if (!pool->cells) {
        *pool = (struct io_pool){g_ptr_array_new(), g_array_new(false, true, sizeof(double)), 0};
        g_ptr_array_add(builder->pool_list, pool);
    }
    guint *number = SLOT(builder->places_in_pools, guint, (uintptr_t)pool, cell->kind, (uintptr_t)cell->path);
    if (!*number) {
        g_ptr_array_add(pool->cells, cell);
        g_array_set_size(pool->weights, *number = pool->cells->len);
    }
    g_array_index(pool->weights, double, *number - 1) += weight;
    pool->weight += weight;
}

static void add_calls(struct io_builder *builder, const struct io_calls_row *row)
{
    struct io_origin origin = find_origin(builder->report, row->code, row->path);
    struct io_cell target = find_target(builder, row),
                   *cell = need_cell(builder, row->rank, &origin, &target);
    struct io_sum *sum = &cell->sum.of[row->operation];
    sum->calls += (double)row->calls;
    sum->bytes += (double)row->bytes;
    sum->call_s += (double)row->time_ns / 1e9;
    for (unsigned bin = 0; bin < MESSAGE_BINS; bin++)
        sum->sizes[bin] += (double)row->sizes[bin];
    suggest_function(cell, origin.call.function, (double)row->time_ns / 1e9);
    if (row->operation == IO_MAP)
        return;
    double work = (double)row->bytes + (double)row->calls;
    add_to_pool(builder, LINK_PATH, row->rank, row->path, cell, (double)row->time_ns + 1);
    add_to_pool(builder, LINK_LINE, row->rank, origin.line, cell, work);
    add_to_pool(builder, LINK_LINE_OF_ANY_RANK, 0, origin.line, cell, work);
    add_to_pool(builder, LINK_FUNCTION, row->rank, origin.function, cell, work);
}

static void add_share(struct io_cell *cell, const struct io_call *call, const struct io_figures *time,
                      double share)
{
    cell->sum.time_s += share * time->time_s;
    cell->sum.formatting_s += call->is_formatting ? share * time->time_s : 0;
    cell->sum.samples += share * time->samples;
    cell->sum.timed_s += share * time->timed_s;
    suggest_function(cell, call->function, share * time->time_s);
}

static void add_time(struct io_builder *builder, uint64_t rank, uint64_t code, uint64_t path,
                     const struct io_figures *time)
{
    struct io_origin origin = find_origin(builder->report, code, path);
    const uint64_t places[LINK_COUNT] = {io_target_path(builder->report, path), origin.line, origin.line,
                                         origin.function};
    for (enum io_link link = 0; link < LINK_COUNT; link++) {
        const struct io_pool *pool =
            FIND_SLOT(builder->pools, link, link == LINK_LINE_OF_ANY_RANK ? 0 : rank, places[link]);
        if (!pool || pool->weight <= 0)
            continue;
        for (guint i = 0; i < pool->cells->len; i++) {
            const struct io_cell *target = pool->cells->pdata[i];
            if (link != LINK_PATH || target->kind != IO_FILE || pool->weight >= FEW_SAMPLES_NS)
                add_share(need_cell(builder, rank, &origin, target), &origin.call, time,
                          g_array_index(pool->weights, double, i) / pool->weight);
        }
        return;
    }
    struct io_cell none = {.kind = IO_UNKNOWN, .path = kind_names[IO_UNKNOWN], .files = NAN};
    add_share(need_cell(builder, rank, &origin, &none), &origin.call, time, 1);
}

static void add_clocked_time(struct io_builder *builder, const struct io_calls_row *row)
{
    const struct io_pool *pool = FIND_SLOT(builder->pools, LINK_PATH, row->rank, row->path);
    if (row->kind != IO_FILE || !pool || pool->weight >= FEW_SAMPLES_NS)
        return;
    struct io_origin origin = find_origin(builder->report, row->code, row->path);
    struct io_cell target = find_target(builder, row),
                   *cell = need_cell(builder, row->rank, &origin, &target);
    cell->sum.time_s += (double)row->time_ns / 1e9;
    cell->sum.timed_s += (double)row->time_ns / 1e9;
}

static bool keeps_calls(const struct report *report, const struct io_calls_row *row)
{
    return row->calls && row->operation < IO_OPERATION_COUNT && report_keeps(report, row->rank, row->thread);
}

static void add_times(struct io_builder *builder)
{
    struct report *report = builder->report;
    FOR_EACH_ROW (report->run, io_calls, row)
        if (keeps_calls(report, row))
            add_clocked_time(builder, row);
    FOR_EACH_ROW (report->run, samples, row)
        if (report_keeps(report, row->rank, row->thread) &&
            time_use_at(report, row->code, row->path, row->activity) == USE_IO)
            add_time(
                builder, row->rank, row->code, row->path,
                &(struct io_figures){.time_s = (double)row->time_ns / 1e9, .samples = (double)row->samples});
    FOR_EACH_ROW (report->run, waits, row) {
        double time_s = ((double)row->blocked_ns + (double)row->preempted_ns) / 1e9;
        if (report_keeps(report, row->rank, row->thread) &&
            time_use_at(report, row->code, row->path, row->activity) == USE_IO)
            add_time(builder, row->rank, row->code, row->path,
                     &(struct io_figures){.time_s = time_s, .timed_s = (double)row->blocked_ns / 1e9});
    }
}

GPtrArray *io_cells_create(struct report *report, GStringChunk *texts)
{
    g_autoptr(GHashTable) families = io_families_find(report->run);
    g_autoptr(GHashTable) members = slots_create();
    g_autoptr(GHashTable) by_key = slots_create();
    g_autoptr(GHashTable) pools = slots_create();
    g_autoptr(GHashTable) places_in_pools = slots_create();
    g_autoptr(GPtrArray) pool_list = g_ptr_array_new();
    struct io_builder builder = {report,   texts,           g_ptr_array_new_with_free_func(g_free),
                                 families, members,         by_key,
                                 pools,    places_in_pools, pool_list};
    count_members(&builder);
    FOR_EACH_ROW (report->run, io_calls, row)
        if (keeps_calls(report, row))
            add_calls(&builder, row);
    add_times(&builder);
    FOR_EACH_IN (pool_list, struct io_pool, pool) {
        g_ptr_array_unref(pool->cells);
        g_array_unref(pool->weights);
    }
    return builder.cells;
}
