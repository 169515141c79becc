#include "profile/run_coarsen.h"

#include "profile/file/fit.h"
#include "profile/run_store.h"

#include <stdlib.h>
#include <string.h>

#define CELL(table, column) (offsetof(struct table##_row, column) / sizeof(uint64_t))

/* As the rank of a row that has been added to another. */
#define GONE UINT64_MAX

/* `total` is the sum of the rows that `row` is weighed among. */
static double weight_of(enum table_id table, const uint64_t *row, const uint64_t *total)
{
    double weight = 0;
    size_t cell = 0;
    for (const struct column_schema *column = table_schemas[table].columns; column->name; column++)
        for (size_t end = cell + column->length; cell < end; cell++)
            if (column->rule == RULE_SUM && row[cell])
                weight = MAX(weight, (double)row[cell] / (double)total[cell]);
    return weight;
}

static void sum_rows(uint64_t *total, const struct run *run, enum table_id table, size_t first, size_t end)
{
    memset(total, 0, table_schemas[table].row_cells * sizeof *total);
    for (size_t i = first; i < end; i++)
        row_add(table, total, run_row(run, table, i));
}

static size_t count_rows(const struct run *run)
{
    size_t rows = 0;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        rows += run->tables[table].rows;
    return rows;
}

struct pooling {
    double share;
    GHashTable *heavy; /* codes */
    enum table_id table;
    const uint64_t *total;
};

static void find_heavy_code(const struct run *run, enum table_id table, const struct pooling *pooling)
{
    uint64_t total[table_schemas[table].row_cells];
    sum_rows(total, run, table, 0, run->tables[table].rows);
    for (size_t i = 0; i < run->tables[table].rows; i++) {
        const uint64_t *row = run_row(run, table, i);
        if (weight_of(table, row, total) >= pooling->share)
            g_hash_table_add(pooling->heavy, GSIZE_TO_POINTER(row[PER_THREAD]));
    }
}

/* Keys that give the cells their meaning, such as a tier, stay. */
static void forget_place(enum table_id table, uint64_t *cell)
{
    for (const struct column_schema *column = table_schemas[table].columns; column->name;
         cell += column->length, column++)
        if (column->type == TYPE_CODE || column->type == TYPE_SIGNED || column->rule == RULE_FACT ||
            g_str_equal(column->name, "object"))
            *cell = 0;
}

/* An instruction leaves all tables or none, so that its fetches stay with its accesses. */
static bool pool_if_light(uint64_t *row, void *data)
{
    const struct pooling *pooling = data;
    bool is_light = weight_of(pooling->table, row, pooling->total) < pooling->share;
    if (pooling->table == TABLE_calls
            ? is_light
            : !g_hash_table_contains(pooling->heavy, GSIZE_TO_POINTER(row[PER_THREAD])))
        forget_place(pooling->table, row);
    else if (pooling->table == TABLE_reuses && is_light)
        row[CELL(reuses, from_code)] = row[CELL(reuses, from_caller)] = 0;
    return true;
}

bool run_coarsen_code(struct run *run, double share)
{
    size_t rows = count_rows(run);
    g_autoptr(GHashTable) heavy = g_hash_table_new(NULL, NULL);
    struct pooling pooling = {.share = share, .heavy = heavy};
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (table_sums_threads(table) && table != TABLE_calls)
            find_heavy_code(run, table, &pooling);
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (!table_sums_threads(table))
            continue;
        uint64_t total[table_schemas[table].row_cells];
        sum_rows(total, run, table, 0, run->tables[table].rows);
        pooling.table = table;
        pooling.total = total;
        run_filter_rows(run, table, pool_if_light, &pooling);
    }
    return count_rows(run) < rows;
}

/* The rows of one thread with one value in `kind_cell`. Nothing moves from one such span to another. */
struct span {
    enum table_id table;
    size_t kind_cell;
    size_t first, end;
};

static int compare_spans(const uint64_t *a, const uint64_t *b, size_t kind_cell)
{
    size_t cell = a[1] != b[1] ? 1 : kind_cell;
    return (a[cell] > b[cell]) - (a[cell] < b[cell]);
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const struct span *span = data;
    const uint64_t *a = left, *b = right;
    int order = compare_spans(a, b, span->kind_cell);
    for (size_t cell = PER_THREAD; !order && cell < table_schemas[span->table].key_cells; cell++)
        order = (a[cell] > b[cell]) - (a[cell] < b[cell]);
    return order;
}

/* Light rows come in order of address, and are added up until together they weigh `share`. So a loop gains or
 * loses only at its ends. One of them, drawn by weight, keeps the sum, so that the threads' errors cancel. */
static void gather_light_rows(struct run *run, const struct span *span, double share)
{
    uint64_t total[table_schemas[span->table].row_cells];
    sum_rows(total, run, span->table, span->first, span->end);
    uint64_t *holder = NULL;
    double load = 0;
    for (size_t i = span->first; i < span->end; i++) {
        uint64_t *row = run_row(run, span->table, i);
        double weight = weight_of(span->table, row, total);
        if (weight >= share)
            continue;
        if (!holder || load >= share) {
            holder = row;
            load = weight;
            continue;
        }
        load += weight;
        bool takes_over = load * (double)id_mix(i, span->end) / 0x1p64 < weight;
        uint64_t *gone = takes_over ? holder : row;
        holder = takes_over ? row : holder;
        row_add(span->table, holder, gone);
        gone[0] = GONE;
    }
}

/* Moved to a neighbour, a wait would accuse a function that never blocked. */
static void unplace_light_waits(struct run *run, const struct span *span, double share)
{
    uint64_t total[table_schemas[TABLE_waits].row_cells];
    sum_rows(total, run, TABLE_waits, span->first, span->end);
    for (size_t i = span->first; i < span->end; i++) {
        uint64_t *row = run_row(run, TABLE_waits, i);
        if (weight_of(TABLE_waits, row, total) < share)
            row[CELL(waits, code)] = row[CELL(waits, path)] = 0;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): run_filter_rows() sets the type
static bool is_present(uint64_t *row, G_GNUC_UNUSED void *data)
{
    return row[0] != GONE;
}

/* The main thread is left alone, because openmp_samples must match its samples row by row. */
static void coarsen_spans(struct run *run, struct span span, double share,
                          void (*coarsen)(struct run *, const struct span *, double))
{
    const struct row_store *store = &run->tables[span.table];
    if (!store->rows)
        return;
    qsort_r(store->cells, store->rows, table_schemas[span.table].row_cells * sizeof(uint64_t), compare_rows,
            &span);
    for (; span.first < store->rows; span.first = span.end) {
        const uint64_t *first = run_row(run, span.table, span.first);
        while (span.end < store->rows &&
               !compare_spans(first, run_row(run, span.table, span.end), span.kind_cell))
            span.end++;
        const struct threads_row *thread = run_find_row(run, TABLE_threads, first);
        if (!thread || thread->role != ROLE_MAIN)
            coarsen(run, &span, share);
    }
    run_filter_rows(run, span.table, is_present, NULL);
}

struct path_use {
    const struct run *run;
    GHashTable *used;
};

static void use_path(uint64_t path, enum table_id table, void *data)
{
    const struct path_use *use = data;
    while (table != TABLE_paths && path && g_hash_table_add(use->used, GSIZE_TO_POINTER(path))) {
        const struct paths_row *row = FIND_ROW(use->run, paths, .path = path);
        path = row ? row->parent : 0;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): likewise
static bool is_used(uint64_t *path, void *used)
{
    return g_hash_table_contains(used, GSIZE_TO_POINTER(*path));
}

bool run_coarsen_times(struct run *run, double share)
{
    size_t rows = count_rows(run);
    coarsen_spans(run, (struct span){.table = TABLE_samples, .kind_cell = CELL(samples, activity)}, share,
                  gather_light_rows);
    coarsen_spans(run, (struct span){.table = TABLE_counts, .kind_cell = CELL(counts, set)}, share,
                  gather_light_rows);
    coarsen_spans(run, (struct span){.table = TABLE_waits, .kind_cell = CELL(waits, activity)}, share,
                  unplace_light_waits);
    bool has_changed = count_rows(run) < rows;
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    run_visit_cells(run, TYPE_PATH, use_path, &(struct path_use){run, used});
    run_filter_rows(run, TABLE_paths, is_used, used);
    return has_changed;
}
