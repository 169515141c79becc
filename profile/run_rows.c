/* The rows of a run's tables. */
#include "profile/keys.h"
#include "profile/run_store.h"

#include <stdlib.h>
#include <string.h>

#define FIRST_ROW_CAPACITY 16
#define MAX_GUESSES 16

/* Differs between processes, so that no file can be made to collide in the index. */
static uint64_t hash_seed;

#ifndef FUZZING /* where one seed must give one run */
__attribute__((constructor)) static void choose_hash_seed(void)
{
    hash_seed = id_mix((uint64_t)g_get_real_time(), (uintptr_t)&hash_seed);
}
#endif

/* The slot that holds `key`, or the empty one where it belongs. */
static uint32_t *find_slot(const struct row_store *store, const struct table_schema *schema,
                           const uint64_t *key)
{
    uint64_t hash = hash_seed;
    for (size_t i = 0; i < schema->key_cells; i++) {
        hash = (hash ^ key[i]) * 0x9e3779b97f4a7c15U;
        hash ^= hash >> 29;
    }
    for (hash = id_mix(hash, 0);; hash++) {
        uint32_t *slot = &store->index[hash & store->index_mask];
        if (!*slot || !keys_compare(store->cells + (*slot - 1) * schema->row_cells, key, schema->key_cells))
            return slot;
    }
}

static void drop_index(struct row_store *store)
{
    g_clear_pointer(&store->index, g_free);
}

static void build_index(struct row_store *store, const struct table_schema *schema)
{
    size_t slots = (size_t)2 << g_bit_storage(store->capacity - 1);
    g_free(store->index);
    if (!(store->index = g_try_new0(uint32_t, slots)))
        profile_out_of_memory();
    store->index_mask = slots - 1;
    for (size_t i = 0; i < store->rows; i++)
        *find_slot(store, schema, store->cells + i * schema->row_cells) = (uint32_t)i + 1;
}

bool run_reserve_rows(struct run *run, enum table_id table, size_t rows)
{
    struct row_store *store = &run->tables[table];
    if (rows <= store->capacity)
        return true;
    uint64_t *cells = rows <= UINT32_MAX / 2
                          ? g_try_renew(uint64_t, store->cells, rows * table_schemas[table].row_cells)
                          : NULL;
    if (!cells)
        return false;
    store->cells = cells;
    store->capacity = rows;
    if (store->index)
        build_index(store, &table_schemas[table]);
    return true;
}

static inline uint64_t add_cells(enum column_rule rule, uint64_t a, uint64_t b)
{
    if (rule == RULE_SUM)
        return saturating_add(a, b);
    return rule == RULE_MIN && a && b ? MIN(a, b) : MAX(a, b);
}

/* Adding rows is the inner loop of every merge, so each table gets straight code from its declaration. */
// clang-format off
#define ON_TABLE(name, scope, max_rows, meaning) \
    static void add_to_##name(void *to, const void *from) { \
        G_GNUC_UNUSED struct name##_row *row = to; \
        G_GNUC_UNUSED const struct name##_row *added = from;
#define ON_CELL(name, rule, type, meaning, ...) row->name = add_cells(rule, row->name, added->name);
#define ON_ARRAY(name, length, meaning) \
    for (size_t i = 0; i < (length); i++) \
        row->name[i] = saturating_add(row->name[i], added->name[i]);
#define ON_END(name) }
#include "profile/tables/expand.def"

#define ON_TABLE(name, scope, max_rows, meaning) add_to_##name,
static void (*const adders[TABLE_COUNT])(void *row, const void *from) = {
#include "profile/tables/expand.def"
};
// clang-format on

void row_add(enum table_id table, void *row, const void *from)
{
    adders[table](row, from);
}

static void *append_row(struct run *run, enum table_id table, const uint64_t *row)
{
    struct row_store *store = &run->tables[table];
    const struct table_schema *schema = &table_schemas[table];
    if (store->rows == store->capacity &&
        !run_reserve_rows(run, table, MAX(FIRST_ROW_CAPACITY, store->rows + store->rows / 2)))
        profile_out_of_memory();
    if (table == TABLE_ranks && (!store->rows || row[0] < run->lowest_rank))
        run->lowest_rank = row[0];
    uint64_t *place = run_row(run, table, store->rows++);
    if (store->index)
        *find_slot(store, schema, row) = (uint32_t)store->rows;
    return place == row ? place : memmove(place, row, schema->row_cells * sizeof *row);
}

void *run_add_row(struct run *run, enum table_id table, const void *row)
{
    const struct row_store *store = &run->tables[table];
    bool is_next = !store->rows || (!store->index && keys_compare(run_row(run, table, store->rows - 1), row,
                                                                  table_schemas[table].key_cells) < 0);
    uint64_t *found = is_next ? NULL : run_find_row(run, table, row);
    if (!found)
        return append_row(run, table, row);
    row_add(table, found, row);
    return found;
}

void run_add_rows(struct run *run, enum table_id table, const struct run *from)
{
    const struct table_schema *schema = &table_schemas[table];
    const struct row_store *store = &run->tables[table];
    /* Ranks run much the same code, so a row's match is likely to lie just after the last one. */
    size_t guess = 0;
    for (size_t i = 0; i < from->tables[table].rows; i++) {
        const uint64_t *row = run_row(from, table, i);
        int order = -1;
        for (size_t end = MIN(store->rows, guess + MAX_GUESSES); order < 0 && guess < end; guess++)
            order = keys_compare(run_row(run, table, guess), row, schema->key_cells);
        if (order == 0)
            row_add(table, run_row(run, table, guess - 1), row);
        else
            guess = (size_t)((uint64_t *)run_add_row(run, table, row) - store->cells) / schema->row_cells + 1;
    }
}

void *run_find_row(const struct run *run, enum table_id table, const void *key)
{
    struct row_store *store = (struct row_store *)&run->tables[table];
    if (!store->rows)
        return NULL;
    if (!store->index)
        build_index(store, &table_schemas[table]);
    uint32_t number = *find_slot(store, &table_schemas[table], key);
    return number ? run_row(run, table, number - 1) : NULL;
}

void run_filter_rows(struct run *run, enum table_id table, bool (*keep)(uint64_t *row, void *data),
                     void *data)
{
    struct row_store *store = &run->tables[table];
    size_t rows = store->rows;
    store->rows = 0;
    drop_index(store);
    for (size_t i = 0; i < rows; i++)
        if (!keep || keep(run_row(run, table, i), data))
            run_add_row(run, table, run_row(run, table, i));
    if (!store->rows)
        g_clear_pointer(&store->is_unknown, g_free);
}

// NOLINTNEXTLINE(readability-non-const-parameter): run_filter_rows() sets the type
static bool starts_otherwise(uint64_t *row, void *first_cell)
{
    return row[0] != *(uint64_t *)first_cell;
}

void run_drop_rows(struct run *run, enum table_id table, uint64_t first_cell)
{
    run_filter_rows(run, table, starts_otherwise, &first_cell);
}

bool run_lacks_cell(const struct run *run, enum table_id table, size_t cell)
{
    return run->tables[table].is_unknown && run->tables[table].is_unknown[cell];
}

void run_forget_cells(struct run *run, enum table_id table, const bool *is_unknown)
{
    struct row_store *store = &run->tables[table];
    const struct table_schema *schema = &table_schemas[table];
    bool changes_keys = false;
    for (size_t cell = 0; store->rows && cell < schema->row_cells; cell++) {
        if (!(is_unknown && is_unknown[cell]) && !run_lacks_cell(run, table, cell))
            continue;
        if (!store->is_unknown)
            store->is_unknown = g_new0(bool, schema->row_cells);
        store->is_unknown[cell] = true;
        for (size_t i = 0; i < store->rows; i++) {
            changes_keys |= cell < schema->key_cells && run_row(run, table, i)[cell];
            run_row(run, table, i)[cell] = 0;
        }
    }
    if (changes_keys)
        run_filter_rows(run, table, NULL, NULL);
}

static int compare_rows(const void *left, const void *right, void *key_cells)
{
    return keys_compare(left, right, *(const size_t *)key_cells);
}

void run_sort_rows(struct run *run, enum table_id table)
{
    struct row_store *store = &run->tables[table];
    size_t key_cells = table_schemas[table].key_cells, sorted = 1;
    while (sorted < store->rows &&
           keys_compare(run_row(run, table, sorted - 1), run_row(run, table, sorted), key_cells) < 0)
        sorted++;
    if (sorted >= store->rows)
        return;
    qsort_r(store->cells, store->rows, table_schemas[table].row_cells * sizeof(uint64_t), compare_rows,
            &key_cells);
    drop_index(store);
}

void run_visit_cells(const struct run *run, enum column_type type, cell_visitor visit, void *data)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        size_t cell = 0;
        for (const struct column_schema *column = table_schemas[table].columns; column->name; column++) {
            uint64_t last = 0;
            for (size_t i = 0; column->type == type && i < run->tables[table].rows; i++) {
                uint64_t value = run_row(run, table, i)[cell];
                if (value && value != last)
                    visit(last = value, table, column, data);
            }
            cell += column->length;
        }
    }
}
