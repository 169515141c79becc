/* Makes what the docs, the fuzzer, the benchmarks and the kept profiles need.
 *
 *     profile-tool tables                           the reference at the end of docs/file-format.md
 *     profile-tool seed                             a packed profile, for the fuzzer to start from
 *     profile-tool clone COUNT FOLDER RANK_FILE...  a run of COUNT ranks, each a variation on one of those
 *     profile-tool disguise FILE [OLD NEW]...       calls its host "node", and replaces words in texts */
#include "profile/file/packed.h"
#include "profile/file/profile_file.h"
#include "profile/spread.h"
#include "tests/lib/random_run.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A clone lacks one in this many rows, since real ranks sample different code. */
#define ROWS_PER_MISSING_ROW 10
#define TIME_SPREAD_PERCENT 20
/* As in a three-dimensional grid. */
#define NEIGHBOURS 6

static void print_tables(void)
{
    for (enum table_id table = 0; table < TABLE_COUNT; table++) {
        const struct table_schema *schema = &table_schemas[table];
        static const char *const implied[] = {"", " Its first key is `rank`.",
                                              " Its first keys are `rank` and `thread`."};
        printf("\n### %s\n\nA row is %s.%s%s\n\n| Column | Rule | Type | Meaning |\n|---|---|---|---|\n",
               schema->name, schema->meaning, implied[schema->scope],
               table_schemas[table].policy.folds ? " It folds." : "");
        for (const struct column_schema *column = schema->columns + schema->scope; column->name; column++) {
            g_autofree char *length =
                column->length > 1 ? g_strdup_printf("[%zu]", column->length) : g_strdup("");
            printf("| %s | %s | %s%s | %s |\n", column->name, column_rule_name(column),
                   column_type_name(column), length, column->meaning);
        }
    }
}

static void print_seed(void)
{
    struct run *run = random_run(1, 0, 2);
    ADD_ROW(run, loops, .loop = 1, .parent = 2);
    for (enum table_id table = TABLE_codes; table < TABLE_COUNT; table++)
        if (table_schemas[table].policy.is_from_binary && !run->tables[table].rows) {
            g_autofree uint64_t *row = g_new0(uint64_t, table_schemas[table].row_cells);
            run_add_row(run, table, row);
        }
    g_autoptr(GString) packed = g_string_new(NULL);
    run_pack(run, true, packed);
    fwrite(packed->str, 1, packed->len, stdout);
    run_destroy(run);
}

struct variation {
    uint64_t rank, size, model_size, host;
    enum table_id table;
    uint64_t rows_seen;
};

static bool vary_row(uint64_t *cells, void *data)
{
    struct variation *variation = data;
    uint64_t random = id_mix(id_mix(variation->rank, variation->table), variation->rows_seen++);
    if (table_schemas[variation->table].scope != PER_RUN)
        cells[0] = variation->rank;
    if (variation->table == TABLE_ranks) {
        ((struct ranks_row *)cells)->size = variation->size;
        ((struct ranks_row *)cells)->host = variation->host;
    } else if (variation->table == TABLE_energy) {
        ((struct energy_row *)cells)->host = variation->host;
    } else if (variation->table == TABLE_samples) {
        struct samples_row *sample = (struct samples_row *)cells;
        sample->time_ns -= sample->time_ns * (random % TIME_SPREAD_PERCENT) / 100;
    } else if (variation->table == TABLE_mpi_calls) {
        struct mpi_calls_row *call = (struct mpi_calls_row *)cells;
        call->comm_size = call->comm_size == variation->model_size ? variation->size : call->comm_size;
    } else if (table_schemas[variation->table].policy.folds) {
        return random % ROWS_PER_MISSING_ROW != 0;
    }
    return variation->table != TABLE_mpi_traffic;
}

static void add_neighbours(struct run *run, struct mpi_traffic_row traffic, const struct variation *variation)
{
    traffic.rank = variation->rank;
    for (uint64_t i = 0, distance = 1; i < NEIGHBOURS; distance *= i++ % 2 ? 10 : 1) {
        uint64_t step = i % 2 ? variation->size - distance % variation->size : distance;
        traffic.peer = (variation->rank + step) % variation->size + 1;
        run_add_row(run, TABLE_mpi_traffic, &traffic);
    }
}

static bool write_clone(const struct run *model, struct variation variation, const char *host,
                        const char *folder, GError **error)
{
    struct profile *profile = profile_create();
    struct run *run = profile_run(profile, model->id, model->launch);
    run_add(run, model);
    variation.host = run_add_text(run, host);
    for (variation.table = 0; variation.table < TABLE_COUNT; variation.table++)
        run_filter_rows(run, variation.table, vary_row, &variation);
    FOR_EACH_ROW (model, mpi_traffic, traffic)
        add_neighbours(run, *traffic, &variation);
    g_autofree char *path = g_strdup_printf("%s/run_%s_%u.h5", folder, run->id, (unsigned)variation.rank);
    g_autoptr(GBytes) image = profile_image(profile, error);
    profile_destroy(profile);
    /* profile_write() would wait for the disk after each file. */
    return image &&
           g_file_set_contents(path, g_bytes_get_data(image, NULL), (gssize)g_bytes_get_size(image), error);
}

/* Each node gets one clone of each model. */
static void clone_ranks(uint64_t count, const char *folder, char **paths, GError **error)
{
    for (uint64_t first = 0, models = g_strv_length(paths); first < models && !*error; first++) {
        struct profile *model = profile_read(paths[first], error);
        for (uint64_t rank = first; rank < count && !*error; rank += models) {
            const struct run *run = model->runs->pdata[0];
            g_autofree char *host = g_strdup_printf("node%u", (unsigned)(rank / models));
            write_clone(run, (struct variation){.rank = rank, .size = count, .model_size = run_size(run)},
                        host, folder, error);
        }
        profile_destroy(model);
    }
}

struct rewording {
    struct run *run;
    enum table_id table;
    char **words;
};

static uint64_t reword_text(const struct rewording *rewording, uint64_t id)
{
    g_autofree char *text = g_strdup(run_text(rewording->run, id));
    for (char **word = rewording->words; *word; word += 2) {
        g_auto(GStrv) parts = g_strsplit(text, word[0], -1);
        g_free(text);
        text = g_strjoinv(word[1], parts);
    }
    return run_add_text(rewording->run, text);
}

static bool reword_row(uint64_t *cell, void *data)
{
    const struct rewording *rewording = data;
    for (const struct column_schema *column = table_schemas[rewording->table].columns; column->name;
         cell += column->length, column++)
        if (column->type == TYPE_TEXT)
            *cell = strcmp(column->name, "host") != 0 ? reword_text(rewording, *cell)
                                                      : run_add_text(rewording->run, "node");
    return true;
}

static void disguise(const char *path, char **words, GError **error)
{
    struct profile *profile = profile_read(path, error);
    for (guint i = 0; profile && i < profile->runs->len; i++)
        for (enum table_id table = 0; table < TABLE_COUNT; table++)
            run_filter_rows(profile->runs->pdata[i], table, reword_row,
                            &(struct rewording){profile->runs->pdata[i], table, words});
    if (profile && remove(path) == 0)
        profile_write(profile, path, error);
    profile_destroy(profile);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    if (argc == 2 && !strcmp(argv[1], "tables"))
        print_tables();
    else if (argc == 2 && !strcmp(argv[1], "seed"))
        print_seed();
    else if (argc >= 5 && !strcmp(argv[1], "clone"))
        clone_ranks(strtoull(argv[2], NULL, 10), argv[3], argv + 4, &error);
    else if (argc >= 3 && argc % 2 && !strcmp(argv[1], "disguise"))
        disguise(argv[2], argv + 3, &error);
    else {
        fputs("usage: profile-tool tables | seed | clone COUNT FOLDER RANK_FILE... | disguise FILE [OLD "
              "NEW]...\n",
              stderr);
        return 2;
    }
    if (error)
        fprintf(stderr, "profile-tool: %s\n", error->message);
    return error != NULL;
}
