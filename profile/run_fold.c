#include "profile/io_families.h"
#include "profile/run_store.h"
#include "profile/spread.h"

#include <stdlib.h>
#include <string.h>

static bool has_rank_total(const struct column_schema *column)
{
    return column->rule == RULE_SUM && column->length == 1;
}

static char *total_name(enum table_id table, const struct column_schema *column)
{
    return g_strconcat(table_schemas[table].name, ".", column->name, NULL);
}

uint64_t run_rank_total(const struct run *run, uint64_t rank, enum table_id table, size_t cell)
{
    if (run->folded && table_schemas[table].policy.folds) {
        const struct column_schema *column = table_schemas[table].columns;
        for (; cell >= column->length; column++)
            cell -= column->length;
        g_autofree char *name = total_name(table, column);
        const struct rank_totals_row *row =
            FIND_ROW(run, rank_totals, .rank = rank, .column = text_id(name, strlen(name)));
        return row ? row->total : 0;
    }
    uint64_t total = 0;
    for (size_t i = 0; i < run->tables[table].rows; i++)
        if (run_row(run, table, i)[0] == rank)
            total = saturating_add(total, run_row(run, table, i)[cell]);
    return total;
}

/* `total` is the sum of one rank's rows. */
static void keep_rank_totals(struct run *run, enum table_id table, const uint64_t *total)
{
    const uint64_t *cell = total;
    for (const struct column_schema *column = table_schemas[table].columns; column->name;
         cell += column->length, column++)
        if (has_rank_total(column) && *cell) {
            g_autofree char *name = total_name(table, column);
            ADD_ROW(run, rank_totals, .rank = total[0], .column = run_add_text(run, name), .total = *cell);
        }
}

struct folding {
    struct run *run;
    enum table_id table;
    uint64_t *total; /* of the rows since the rank last changed */
};

static bool fold_row(uint64_t *row, void *data)
{
    const struct folding *folding = data;
    if (row[0] != folding->total[0]) {
        keep_rank_totals(folding->run, folding->table, folding->total);
        memset(folding->total, 0, table_schemas[folding->table].row_cells * sizeof *row);
        folding->total[0] = row[0];
    }
    row_add(folding->table, folding->total, row);
    row[0] = ALL_RANKS;
    return true;
}

static void fold_table(struct run *run, enum table_id table)
{
    g_autofree uint64_t *total = g_new0(uint64_t, table_schemas[table].row_cells);
    run_filter_rows(run, table, fold_row, &(struct folding){run, table, total});
    keep_rank_totals(run, table, total);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct mpi_traffic_row *a = left, *b = right;
    uint64_t a_bytes = saturating_add(a->bytes, a->bytes_fetched),
             b_bytes = saturating_add(b->bytes, b->bytes_fetched);
    if (a->rank != b->rank)
        return a->rank < b->rank ? -1 : 1;
    if (a_bytes != b_bytes)
        return a_bytes > b_bytes ? -1 : 1;
    return (a->peer > b->peer) - (a->peer < b->peer);
}

struct peer_count {
    uint64_t rank, peers;
};

static bool pool_light_peer(uint64_t *cells, void *data)
{
    struct mpi_traffic_row *row = (struct mpi_traffic_row *)cells;
    struct peer_count *count = data;
    if (row->rank != count->rank)
        *count = (struct peer_count){row->rank, 0};
    if (row->peer && ++count->peers > FOLDED_PEERS)
        row->peer = 0;
    return true;
}

/* A row for every pair of ranks would grow with the square of their number. */
static void pool_light_peers(struct run *run)
{
    if (ROW_COUNT(run, mpi_traffic) <= FOLDED_PEERS)
        return;
    qsort(run->tables[TABLE_mpi_traffic].cells, ROW_COUNT(run, mpi_traffic), sizeof(struct mpi_traffic_row),
          heaviest_first);
    run_filter_rows(run, TABLE_mpi_traffic, pool_light_peer, &(struct peer_count){0});
}

void run_fold(struct run *run, const struct run *names)
{
    if (run->folded)
        return;
    struct run *spreads = spreads_compute(run, names);
    FOR_EACH_ROW (spreads, spreads, row)
        run_add_row(run, TABLE_spreads, row);
    run_destroy(spreads);
    io_families_spread(run);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (table_schemas[table].policy.folds && run->tables[table].rows)
            fold_table(run, table);
    pool_light_peers(run);
    run->folded = true;
    io_families_join(run);
}
