#include "profile/file/packed.h"

#include "profile/keys.h"

#include <string.h>

const char *column_rule_name(const struct column_schema *column)
{
    static const char *const names[] = {"key", "fact", "sum", "max", "min"};
    return names[column->rule];
}

const char *column_type_name(const struct column_schema *column)
{
    static const char *const names[] = {"number", "signed", "code", "text", "path"};
    return names[column->type];
}

char *packed_append(GString *packed, const char *name, uint64_t rows, uint32_t row_bytes,
                    const struct packed_column *columns, uint32_t column_count)
{
    struct packed_header header = {.rows = rows, .row_bytes = row_bytes, .columns = column_count};
    g_strlcpy(header.name, name, sizeof header.name);
    g_string_append_len(packed, (const char *)&header, sizeof header);
    if (column_count)
        g_string_append_len(packed, (const char *)columns, (gssize)(column_count * sizeof *columns));
    size_t start = packed->len;
    return g_string_set_size(packed, start + rows * row_bytes)->str + start;
}

void packed_append_run(GString *packed, const char *id, const char *launch, bool folded, bool named)
{
    char flags[] = {folded ? PACKED_FOLDED : '-', named ? PACKED_NAMED : '-', '\0'};
    char *next =
        packed_append(packed, PACKED_RUN, sizeof flags + strlen(id) + strlen(launch) + 2, 1, NULL, 0);
    g_stpcpy(g_stpcpy(g_stpcpy(next, flags) + 1, id) + 1, launch);
}

static uint32_t narrowest_width(const struct run *run, enum table_id table, size_t cell, size_t length)
{
    uint64_t bits = 0;
    for (size_t row = 0; row < run->tables[table].rows; row++)
        for (size_t i = 0; i < length; i++)
            bits |= run_row(run, table, row)[cell + i];
    return bits > UINT32_MAX ? 8 : bits > UINT16_MAX ? 4 : bits > UINT8_MAX ? 2 : 1;
}

static void pack_table(const struct run *run, enum table_id table, bool narrow, GString *packed)
{
    const struct table_schema *schema = &table_schemas[table];
    g_autofree struct packed_column *columns = g_new0(struct packed_column, schema->row_cells);
    g_autofree size_t *first_cells = g_new(size_t, schema->row_cells);
    uint32_t count = 0, row_bytes = 0;
    size_t cell = 0;
    for (const struct column_schema *column = schema->columns; column->name; cell += column++->length) {
        uint32_t length = 0;
        while (length < column->length && !run_lacks_cell(run, table, cell + length))
            length++;
        if (!length)
            continue;
        uint32_t width =
            narrow && column->type == TYPE_NUMBER ? narrowest_width(run, table, cell, length) : 8;
        columns[count] = (struct packed_column){.offset = row_bytes, .width = width, .length = length};
        g_strlcpy(columns[count].name, column->name, PACKED_NAME_BYTES);
        first_cells[count++] = cell;
        row_bytes += width * length;
    }
    if (!count)
        return;
    char *next = packed_append(packed, schema->name, run->tables[table].rows, row_bytes, columns, count);
    for (size_t row = 0; row < run->tables[table].rows; row++)
        for (uint32_t column = 0; column < count; column++) {
            const uint64_t *values = run_row(run, table, row) + first_cells[column];
            for (uint32_t i = 0; i < columns[column].length; i++)
                for (uint32_t byte = 0; byte < columns[column].width; byte++)
                    *next++ = (char)(values[i] >> 8 * byte);
        }
}

static void collect_id(uint64_t id, G_GNUC_UNUSED enum table_id table,
                       G_GNUC_UNUSED const struct column_schema *column, void *ids)
{
    g_array_append_val(ids, id);
}

static int compare_ids(const void *left, const void *right)
{
    return keys_compare(left, right, 1);
}

static void pack_texts(const struct run *run, GString *packed)
{
    g_autoptr(GArray) used = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    run_visit_cells(run, TYPE_TEXT, collect_id, used);
    g_array_sort(used, compare_ids);
    g_autoptr(GString) ids = g_string_new(NULL);
    g_autoptr(GString) bytes = g_string_new(NULL);
    for (guint i = 0; i < used->len; i++) {
        uint64_t id = g_array_index(used, uint64_t, i), stored = GUINT64_TO_LE(id);
        if (i && id == g_array_index(used, uint64_t, i - 1))
            continue;
        const char *text = run_text(run, id);
        if (*text) {
            g_string_append_len(ids, (const char *)&stored, sizeof stored);
            g_string_append_len(bytes, text, (gssize)strlen(text) + 1);
        }
    }
    if (!ids->len)
        return;
    memcpy(packed_append(packed, PACKED_TEXT_BYTES, bytes->len, 1, NULL, 0), bytes->str, bytes->len);
    memcpy(packed_append(packed, PACKED_TEXT_IDS, ids->len / 8, 8, NULL, 0), ids->str, ids->len);
}

void run_pack(const struct run *run, bool narrow, GString *packed)
{
    packed_append_run(packed, run->id, run->launch, run->folded, run->named);
    pack_texts(run, packed);
    for (enum table_id table = 0; table < TABLE_COUNT; table++)
        if (run->tables[table].rows)
            pack_table(run, table, narrow, packed);
}

GString *profile_pack(const struct profile *profile)
{
    GString *packed = g_string_new(NULL);
    FOR_EACH_IN (profile->runs, const struct run, run)
        run_pack(run, true, packed);
    return packed;
}
