/* What must hold of a run before any view walks through it. */
#include "profile/profile.h"

#include <inttypes.h>

/* A table whose rows point at a parent. The key is a row's first cell. */
struct tree {
    enum table_id table;
    size_t parent_cell;
    unsigned max_depth;
};

/* The number of a row's parent, or SIZE_MAX at a root. */
static size_t parent_of(const struct run *run, const struct tree *tree, size_t number)
{
    const uint64_t *parent = run_row(run, tree->table, number) + tree->parent_cell;
    const uint64_t *row = *parent ? run_find_row(run, tree->table, parent) : NULL;
    return row ? (size_t)(row - run->tables[tree->table].cells) / table_schemas[tree->table].row_cells
               : SIZE_MAX;
}

/* A checkpoint or a full table may hold a row without its parent. That becomes a root of which nothing is
 * known. */
static void add_missing_parents(struct run *run, const struct tree *tree)
{
    g_autofree uint64_t *root = g_new0(uint64_t, table_schemas[tree->table].row_cells);
    for (size_t i = 0; i < run->tables[tree->table].rows; i++) {
        uint64_t *row = run_row(run, tree->table, i);
        if (!row[0])
            row[tree->parent_cell] = 0;
        root[0] = row[tree->parent_cell];
        if (root[0] && !run_find_row(run, tree->table, root))
            run_add_row(run, tree->table, root);
    }
}

static bool check_tree(struct run *run, const struct tree *tree, GError **error)
{
    add_missing_parents(run, tree);
    size_t rows = run->tables[tree->table].rows;
    g_autofree unsigned *depths = g_new0(unsigned, rows);
    for (size_t i = 0; i < rows; i++) {
        unsigned depth = 0;
        size_t row = i;
        for (; row != SIZE_MAX && !depths[row] && depth <= tree->max_depth; depth++)
            row = parent_of(run, tree, row);
        depth += row == SIZE_MAX ? 0 : depths[row];
        if (depth > tree->max_depth)
            return profile_damaged(error, "its %s form a cycle or nest more than %u deep",
                                   table_schemas[tree->table].name, tree->max_depth);
        for (row = i; row != SIZE_MAX && !depths[row]; row = parent_of(run, tree, row))
            depths[row] = depth--;
        if (tree->table == TABLE_loops)
            ((struct loops_row *)run_row(run, TABLE_loops, i))->depth = depths[i];
    }
    return true;
}

static bool check_parents(struct run *run, enum table_id table, GError **error)
{
    size_t cell = 0;
    for (const struct column_schema *column = table_schemas[table].columns; column->name;
         cell += column++->length)
        if (column->policy.max_depth &&
            !check_tree(run, &(struct tree){table, cell, column->policy.max_depth}, error))
            return false;
    return true;
}

static bool check_owners(const struct run *run, enum table_id table, GError **error)
{
    const struct table_schema *schema = &table_schemas[table];
    uint64_t known = UINT64_MAX;
    for (size_t i = 0; schema->scope != PER_RUN && i < run->tables[table].rows; i++) {
        const uint64_t *row = run_row(run, table, i);
        if (schema->scope == PER_THREAD && row[1] > UINT32_MAX)
            return profile_damaged(error, "table %s names thread %" PRIu64, schema->name, row[1]);
        if ((i && row[0] == known) || (run->folded && row[0] == ALL_RANKS))
            continue;
        if (!run_find_row(run, TABLE_ranks, row))
            return profile_damaged(error, "table %s names rank %" PRIu64 ", which is not in the file",
                                   schema->name, row[0]);
        known = row[0];
    }
    return true;
}

bool run_check(struct run *run, GError **error)
{
    if (!ROW_COUNT(run, ranks))
        return profile_damaged(error, "a run has no ranks");
    FOR_EACH_ROW (run, ranks, rank)
        if (rank->rank >= PROFILE_MAX_RANKS || rank->size > PROFILE_MAX_RANKS)
            return profile_damaged(error, "it claims more than %d ranks", PROFILE_MAX_RANKS);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (!check_owners(run, table, error))
            return false;
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (!check_parents(run, table, error))
            return false;
    return true;
}
