#include "profile/run_coarsen.h"

#include "profile/keys.h"

#include <stdlib.h>
#include <string.h>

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

static void forget_place(enum table_id table, uint64_t *row)
{
    const struct table_schema *schema = &table_schemas[table];
    uint64_t *cell = row + schema->scope;
    for (const struct column_schema *column = schema->columns + schema->scope; column->name;
         cell += column++->length)
        if (column->rule == RULE_FACT || (column->rule == RULE_KEY && column->policy.fate != KEY_STAYS))
            *cell = 0;
}

/* An instruction leaves all tables or none, so that its fetches stay with its accesses. */
static bool pool_if_light(uint64_t *row, void *data)
{
    const struct pooling *pooling = data;
    const struct table_schema *schema = &table_schemas[pooling->table];
    bool is_light = weight_of(pooling->table, row, pooling->total) < pooling->share;
    if (schema->policy.fit == FIT_POOL_ROWS
            ? is_light
            : !g_hash_table_contains(pooling->heavy, GSIZE_TO_POINTER(row[PER_THREAD])))
        forget_place(pooling->table, row);
    for (size_t key = 0; is_light && key < schema->key_cells; key++)
        if (schema->columns[key].policy.fate == KEY_GOES_FIRST)
            row[key] = 0;
    return true;
}

bool run_coarsen_code(struct run *run, double share)
{
    size_t rows = count_rows(run);
    g_autoptr(GHashTable) heavy = g_hash_table_new(NULL, NULL);
    struct pooling pooling = {.share = share, .heavy = heavy};
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (table_schemas[table].policy.fit == FIT_POOL_CODE)
            find_heavy_code(run, table, &pooling);
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        if (!fit_method_pools(table_schemas[table].policy.fit))
            continue;
        uint64_t total[table_schemas[table].row_cells];
        sum_rows(total, run, table, 0, run->tables[table].rows);
        pooling.table = table;
        pooling.total = total;
        run_filter_rows(run, table, pool_if_light, &pooling);
    }
    return count_rows(run) < rows;
}

/* The rows of one thread that agree in the keys that stay. Nothing moves from one such section to another. */
struct row_section {
    enum table_id table;
    size_t first, end;
};

static int compare_sections(const struct table_schema *schema, const uint64_t *a, const uint64_t *b)
{
    for (size_t key = 0; key < schema->key_cells; key++)
        if (a[key] != b[key] && (key < PER_THREAD || schema->columns[key].policy.fate == KEY_STAYS))
            return a[key] < b[key] ? -1 : 1;
    return 0;
}

static int compare_rows(const void *left, const void *right, void *data)
{
    const struct table_schema *schema = data;
    int order = compare_sections(schema, left, right);
    return order ? order : keys_compare(left, right, schema->key_cells);
}

/* Light rows come in order of address, and are added up until together they weigh `share`. So a loop gains or
 * loses only at its ends. One of them, drawn by weight, keeps the sum, so that the threads' errors cancel. */
static void gather_light_rows(struct run *run, const struct row_section *section, double share)
{
    uint64_t total[table_schemas[section->table].row_cells];
    sum_rows(total, run, section->table, section->first, section->end);
    uint64_t *holder = NULL;
    double load = 0;
    for (size_t i = section->first; i < section->end; i++) {
        uint64_t *row = run_row(run, section->table, i);
        double weight = weight_of(section->table, row, total);
        if (weight >= share)
            continue;
        if (!holder || load >= share) {
            holder = row;
            load = weight;
            continue;
        }
        load += weight;
        bool takes_over = load * (double)id_mix(i, section->end) / 0x1p64 < weight;
        uint64_t *gone = takes_over ? holder : row;
        holder = takes_over ? row : holder;
        row_add(section->table, holder, gone);
        gone[0] = GONE;
    }
}

static void unplace_light_rows(struct run *run, const struct row_section *section, double share)
{
    uint64_t total[table_schemas[section->table].row_cells];
    sum_rows(total, run, section->table, section->first, section->end);
    for (size_t i = section->first; i < section->end; i++) {
        uint64_t *row = run_row(run, section->table, i);
        if (weight_of(section->table, row, total) < share)
            forget_place(section->table, row);
    }
}

/* The main thread is left alone, because openmp_samples must match its samples row by row. */
static void coarsen_sections(struct run *run, enum table_id table, double share)
{
    const struct table_schema *schema = &table_schemas[table];
    const struct row_store *store = &run->tables[table];
    if (!store->rows)
        return;
    qsort_r(store->cells, store->rows, schema->row_cells * sizeof(uint64_t), compare_rows, (void *)schema);
    for (struct row_section section = {.table = table}; section.first < store->rows;
         section.first = section.end) {
        const uint64_t *first = run_row(run, table, section.first);
        while (section.end < store->rows &&
               !compare_sections(schema, first, run_row(run, table, section.end)))
            section.end++;
        const struct threads_row *thread = run_find_row(run, TABLE_threads, first);
        if (!thread || thread->role != ROLE_MAIN)
            (schema->policy.fit == FIT_GATHER ? gather_light_rows : unplace_light_rows)(run, &section, share);
    }
    run_drop_rows(run, table, GONE);
}

struct path_use {
    const struct run *run;
    GHashTable *used;
};

static void use_path(uint64_t path, enum table_id table, G_GNUC_UNUSED const struct column_schema *column,
                     void *data)
{
    const struct path_use *use = data;
    while (table_schemas[table].policy.fit != FIT_DROP_UNUSED && path &&
           g_hash_table_add(use->used, GSIZE_TO_POINTER(path))) {
        const struct paths_row *row = FIND_ROW(use->run, paths, .path = path);
        path = row ? row->parent : 0;
    }
}

// NOLINTNEXTLINE(readability-non-const-parameter): run_filter_rows() sets the type
static bool is_used(uint64_t *path, void *used)
{
    return g_hash_table_contains(used, GSIZE_TO_POINTER(*path));
}

bool run_coarsen_times(struct run *run, double share)
{
    size_t rows = count_rows(run);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (table_schemas[table].policy.fit == FIT_GATHER || table_schemas[table].policy.fit == FIT_UNPLACE)
            coarsen_sections(run, table, share);
    bool has_changed = count_rows(run) < rows;
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    run_visit_cells(run, TYPE_PATH, use_path, &(struct path_use){run, used});
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (table_schemas[table].policy.fit == FIT_DROP_UNUSED)
            run_filter_rows(run, table, is_used, used);
    return has_changed;
}
