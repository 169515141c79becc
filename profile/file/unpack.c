#include "profile/file/packed.h"
#include "profile/run_store.h"

#include <string.h>

/* What one file may hold. Looking a run up is linear in their number. */
#define MAX_RUNS 20000

struct unpacking {
    struct profile *profile;
    struct run *run;
    struct packed_dataset text_ids, text_bytes;
    uint64_t expanded_bytes;
};

/* A cell is the 8 bytes at an offset in the stored row, masked to their width. */
struct cell_source {
    size_t offset;
    uint64_t mask;
};

bool packed_next(const char **next, const char *end, struct packed_dataset *dataset)
{
    struct packed_header *header = &dataset->header;
    size_t left = end - *next;
    if (left < sizeof *header)
        return false;
    memcpy(header, *next, sizeof *header);
    header->name[PACKED_NAME_BYTES - 1] = '\0';
    left -= sizeof *header;
    size_t column_bytes = header->columns * sizeof(struct packed_column);
    if (header->columns > PACKED_MAX_COLUMNS || column_bytes > left || !header->row_bytes ||
        header->rows > (left - column_bytes) / header->row_bytes)
        return false;
    dataset->columns = *next + sizeof *header;
    dataset->rows = dataset->columns + column_bytes;
    *next = dataset->rows + header->rows * header->row_bytes;
    return true;
}

struct packed_column packed_column(const struct packed_dataset *dataset, size_t number)
{
    struct packed_column column;
    memcpy(&column, dataset->columns + number * sizeof column, sizeof column);
    column.name[PACKED_NAME_BYTES - 1] = '\0';
    return column;
}

enum table_id table_by_name(const char *name)
{
    enum table_id table = 0;
    while (table < TABLE_COUNT && strcmp(table_schemas[table].name, name) != 0)
        table++;
    return table;
}

const struct column_schema *column_by_name(const struct table_schema *table, const char *name,
                                           size_t *first_cell)
{
    const struct column_schema *column = table->columns;
    size_t cell = 0;
    for (; column->name && strcmp(column->name, name) != 0; column++)
        cell += column->length;
    if (first_cell)
        *first_cell = cell;
    return column->name ? column : NULL;
}

static uint64_t load_cell(const char *bytes)
{
    uint64_t value;
    memcpy(&value, bytes, sizeof value);
    return GUINT64_FROM_LE(value);
}

/* Matches columns by name. One that the file lacks gets no mask, and one that this release lacks is passed
 * over. */
static bool find_cells(const struct packed_dataset *dataset, const struct table_schema *schema,
                       struct cell_source *sources, GError **error)
{
    bool has_any = false;
    for (size_t i = 0; i < dataset->header.columns; i++) {
        struct packed_column stored = packed_column(dataset, i);
        size_t cell;
        const struct column_schema *column = column_by_name(schema, stored.name, &cell);
        if (!column)
            continue;
        if ((stored.width != 1 && stored.width != 2 && stored.width != 4 && stored.width != 8) ||
            stored.offset + (uint64_t)stored.width * stored.length > dataset->header.row_bytes)
            return profile_damaged(error, "column %s.%s is not made of integers", schema->name, column->name);
        for (size_t j = 0; j < MIN(stored.length, column->length); j++)
            sources[cell + j] =
                (struct cell_source){stored.offset + j * stored.width, UINT64_MAX >> (64 - 8 * stored.width)};
        has_any = true;
    }
    return has_any || profile_damaged(error, "table %s has none of its columns", schema->name);
}

/* Reads up to 7 bytes past the stored rows. The run has room for them. */
static void add_stored_rows(struct run *run, enum table_id table, const struct cell_source *sources,
                            const char *stored, size_t rows, size_t row_bytes)
{
    size_t cells = table_schemas[table].row_cells;
    for (; rows; rows--, stored += row_bytes) {
        uint64_t *row = run_row(run, table, run->tables[table].rows);
        for (size_t i = 0; i < cells; i++)
            row[i] = load_cell(stored + sources[i].offset) & sources[i].mask;
        run_add_row(run, table, row);
    }
}

static bool unpack_table(struct unpacking *state, const struct packed_dataset *dataset, GError **error)
{
    enum table_id table = table_by_name(dataset->header.name);
    if (table == TABLE_COUNT)
        return true;
    const struct table_schema *schema = &table_schemas[table];
    g_autofree struct cell_source *sources = g_new0(struct cell_source, schema->row_cells);
    if (!find_cells(dataset, schema, sources, error))
        return false;
    size_t rows = dataset->header.rows, row_bytes = dataset->header.row_bytes;
    state->expanded_bytes += rows * schema->row_cells * sizeof(uint64_t);
    if (state->expanded_bytes > PROFILE_MAX_BYTES ||
        !run_reserve_rows(state->run, table, state->run->tables[table].rows + rows))
        return profile_too_large(error, schema->name, rows);
    if (!rows)
        return true;
    /* The last rows are read from a copy with room behind it. */
    size_t last_rows = MIN(rows, sizeof(uint64_t) / row_bytes + 1), first_rows = rows - last_rows;
    g_autofree char *last = g_malloc0(last_rows * row_bytes + sizeof(uint64_t));
    memcpy(last, dataset->rows + first_rows * row_bytes, last_rows * row_bytes);
    add_stored_rows(state->run, table, sources, dataset->rows, first_rows, row_bytes);
    add_stored_rows(state->run, table, sources, last, last_rows, row_bytes);
    /* Without `rank` or `thread` there is only the first. */
    g_autofree bool *is_unknown = g_new0(bool, schema->row_cells);
    for (size_t i = schema->scope; i < schema->row_cells; i++)
        is_unknown[i] = !sources[i].mask;
    run_forget_cells(state->run, table, is_unknown);
    return true;
}

/* The text at `*next` in a dataset of bytes, or NULL if none ends there. */
static const char *next_text(const struct packed_dataset *dataset, size_t *next)
{
    size_t bytes = dataset->header.rows * dataset->header.row_bytes;
    const char *end = *next < bytes ? memchr(dataset->rows + *next, '\0', bytes - *next) : NULL;
    if (!end)
        return NULL;
    const char *text = dataset->rows + *next;
    *next = end + 1 - dataset->rows;
    return text;
}

static bool finish_run(struct unpacking *state, GError **error)
{
    size_t next = 0;
    for (size_t i = 0; i < state->text_ids.header.rows; i++) {
        const char *text = next_text(&state->text_bytes, &next);
        if (!text || state->text_ids.header.row_bytes != sizeof(uint64_t))
            return profile_damaged(error, "its texts do not match their ids");
        run_put_text(state->run, load_cell(state->text_ids.rows + i * sizeof(uint64_t)), text, strlen(text));
    }
    state->text_ids = state->text_bytes = (struct packed_dataset){0};
    return !state->run || run_check(state->run, error);
}

static bool start_run(struct unpacking *state, const struct packed_dataset *dataset, GError **error)
{
    size_t next = 0;
    const char *flags = next_text(dataset, &next), *id = next_text(dataset, &next),
               *launch = next_text(dataset, &next);
    guint runs = state->profile->runs->len;
    if (!flags || !id || !launch)
        return profile_damaged(error, "a run has no id");
    if (runs == MAX_RUNS)
        return profile_too_large(error, "runs", runs + 1);
    state->run = profile_run(state->profile, id, launch);
    state->run->folded = strchr(flags, PACKED_FOLDED) != NULL;
    state->run->named = strchr(flags, PACKED_NAMED) != NULL;
    return state->profile->runs->len > runs || profile_damaged(error, "it holds one run twice");
}

static bool unpack_all(struct unpacking *state, const char *next, const char *end, GError **error)
{
    while (next != end) {
        struct packed_dataset dataset;
        if (!packed_next(&next, end, &dataset))
            return profile_damaged(error, "a table is cut short");
        if (!strcmp(dataset.header.name, PACKED_RUN)) {
            if (!finish_run(state, error) || !start_run(state, &dataset, error))
                return false;
        } else if (!state->run)
            return profile_damaged(error, "a table belongs to no run");
        else if (!strcmp(dataset.header.name, PACKED_TEXT_IDS))
            state->text_ids = dataset;
        else if (!strcmp(dataset.header.name, PACKED_TEXT_BYTES))
            state->text_bytes = dataset;
        else if (!unpack_table(state, &dataset, error))
            return false;
    }
    return finish_run(state, error);
}

struct profile *profile_unpack(const char *packed, size_t bytes, GError **error)
{
    struct unpacking state = {.profile = profile_create()};
    if (unpack_all(&state, packed, packed + bytes, error))
        return state.profile;
    profile_destroy(state.profile);
    return NULL;
}
