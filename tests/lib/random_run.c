#include "tests/lib/random_run.h"

#define DISTINCT_KEYS 5

static uint64_t random_cell(GRand *random, struct run *run, const struct column_schema *column)
{
    static const char *const texts[] = {"", "plain", "a,\"b\"\n", "=größe", "\033[2J"};
    uint64_t few = g_rand_int_range(random, 0, DISTINCT_KEYS);
    if (column->type == TYPE_TEXT)
        return run_add_text(run, texts[few]);
    if (column->type == TYPE_CODE)
        return few ? code_id(1, few) : 0;
    if (column->rule == RULE_KEY || column->type == TYPE_PATH)
        return few;
    return id_mix(0, g_rand_int(random)) >> g_rand_int_range(random, 20, 64);
}

struct run *random_run(uint32_t seed, uint64_t rank, int rows)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct run *run = run_create("1", "");
    ADD_ROW(run, ranks, .rank = rank, .host = run_add_text(run, "node"), .ending = ENDING_EXIT);
    for (enum table_id table = 0; table < TABLE_codes; table++) {
        const struct table_schema *schema = &table_schemas[table];
        g_autofree uint64_t *row = g_new0(uint64_t, schema->row_cells);
        for (int count =
                 table == TABLE_ranks || table == TABLE_modules ? 0 : g_rand_int_range(random, 1, rows + 1);
             count; count--) {
            uint64_t *cell = row;
            for (const struct column_schema *column = schema->columns; column->name; column++)
                for (size_t i = 0; i < column->length; i++)
                    *cell++ = random_cell(random, run, column);
            if (schema->scope != PER_RUN)
                row[0] = rank;
            if (table == TABLE_paths)
                ((struct paths_row *)row)->parent = row[0] > 1;
            if (table == TABLE_named_regions)
                ((struct named_regions_row *)row)->parent = 0;
            run_add_row(run, table, row);
        }
    }
    /* A region's id tells its parent, and a rank has all those around its own. */
    for (uint64_t region = 1; region < DISTINCT_KEYS; region++)
        ADD_ROW(run, named_regions, .region = region, .parent = region / 2);
    ADD_ROW(run, paths, .path = 1);
    return run;
}
