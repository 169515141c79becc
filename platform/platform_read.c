#include "platform/platform.h"
#include "platform/typed_table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_THREADS 1000000
#define MAX_THREAD_COUNTS 1024
/* In GFLOP/s, GB/s or bytes; values outside are typing errors. */
#define MIN_VALUE 1e-6
#define MAX_VALUE 1e15
#define MIN_CACHE_BYTES 1024
/* A cache size below this without a unit is more likely in KiB than in bytes, but spot does not guess. */
#define MIN_BARE_CACHE_BYTES 8192
#define KIB 1024.0

enum column {
    COLUMN_ROOF,
    COLUMN_THREADS,
    COLUMN_VALUE,
    COLUMN_UNIT,
    COLUMN_COUNT
};

enum dimension {
    DIMENSION_FLOPS,
    DIMENSION_BANDWIDTH,
    DIMENSION_SIZE
};

struct reader {
    const char *path;
    int columns[COLUMN_COUNT]; /* -1 for one that is missing */
    guint header_cells;
    char decimal_mark;
    const struct typed_row *row;
    struct platform *platform;
    GError **error;
};

struct known_unit {
    const char *spellings;
    enum dimension dimension;
    double factor;
};

/* Rates are decimal and cache sizes binary, as on data sheets. */
static const struct known_unit units[] = {
    {"mflop/s mflops mflops/s", DIMENSION_FLOPS, 1e-3},
    {"gflop/s gflops gflops/s gf/s", DIMENSION_FLOPS, 1},
    {"tflop/s tflops tflops/s tf/s", DIMENSION_FLOPS, 1e3},
    {"flop/s flops", DIMENSION_FLOPS, 1e-9},
    {"mb/s mbyte/s mbytes/s", DIMENSION_BANDWIDTH, 1e-3},
    {"gb/s gbyte/s gbytes/s", DIMENSION_BANDWIDTH, 1},
    {"tb/s tbyte/s tbytes/s", DIMENSION_BANDWIDTH, 1e3},
    {"b/s byte/s bytes/s", DIMENSION_BANDWIDTH, 1e-9},
    {"mib/s", DIMENSION_BANDWIDTH, KIB *KIB / 1e9},
    {"gib/s", DIMENSION_BANDWIDTH, KIB *KIB *KIB / 1e9},
    {"b byte bytes", DIMENSION_SIZE, 1},
    {"k kb kib", DIMENSION_SIZE, KIB},
    {"m mb mib", DIMENSION_SIZE, KIB *KIB},
    {"g gb gib", DIMENSION_SIZE, KIB *KIB *KIB},
};

static const char *const dimension_units[] = {"GFLOP/s", "GB/s", "KiB or MiB"};

static bool is_among(const char *word, const char *spellings)
{
    g_auto(GStrv) words = g_strsplit(spellings, " ", -1);
    return g_strv_contains((const char *const *)words, word);
}

G_GNUC_PRINTF(2, 3) static bool refuse(const struct reader *reader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(cause, -1);
    g_set_error(reader->error, PLATFORM_ERROR, 0, "%s: line %u: %s", reader->path, reader->row->line, valid);
    return false;
}

/* Returns how many columns it has twice. */
static int find_columns(const struct typed_row *row, int *columns)
{
    static const char *const spellings[COLUMN_COUNT] = {"roof roofs", "threads thread cores", "value values",
                                                        "unit units"};
    int repeats = 0;
    for (int column = 0; column < COLUMN_COUNT; column++)
        columns[column] = -1;
    for (int i = 0; i < (int)row->cells->len; i++) {
        g_autofree char *name = typed_name(typed_cell(row, i));
        for (int column = 0; *name && column < COLUMN_COUNT; column++)
            if (is_among(name, spellings[column])) {
                repeats += columns[column] >= 0;
                columns[column] = i;
            }
    }
    return repeats;
}

static bool is_header(const struct typed_row *row)
{
    int columns[COLUMN_COUNT];
    find_columns(row, columns);
    return columns[COLUMN_ROOF] >= 0 && columns[COLUMN_THREADS] >= 0 && columns[COLUMN_VALUE] >= 0;
}

static const char *cell(const struct reader *reader, enum column column)
{
    return typed_cell(reader->row, reader->columns[column]);
}

/* ROOF_COUNT for an unknown name. */
static enum roof roof_of(const char *name)
{
    static const struct {
        const char *spellings;
        enum roof roof;
    } others[] = {{"l1d l1_cache l1d_cache", ROOF_L1},
                  {"l2_cache", ROOF_L1 + 1},
                  {"l3_cache", ROOF_L1 + 2},
                  {"memory ram ddr", ROOF_DRAM},
                  {"l1_bytes l1d_size l1_cache_size", ROOF_L1_SIZE},
                  {"l2_bytes l2_cache_size", ROOF_L1_SIZE + 1},
                  {"l3_bytes l3_cache_size", ROOF_L1_SIZE + 2}};
    for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
        if (is_among(name, others[i].spellings))
            return others[i].roof;
    enum roof roof = 0;
    while (roof < ROOF_COUNT && strcmp(name, roof_name(roof)) != 0)
        roof++;
    return roof;
}

/* The rows in which spot-roofs gives each kernel's own result. */
static bool is_detail(const char *name)
{
    return g_regex_match_simple(
        "^([ds]p_(scalar|simd|sse|avx2|avx512)(_fma)?|(l[1-4]|dram|hbm)_(load|update|tested))$", name, 0, 0);
}

static enum dimension dimension_of(enum roof roof)
{
    return roof < ROOF_L1 ? DIMENSION_FLOPS : roof < ROOF_L1_SIZE ? DIMENSION_BANDWIDTH : DIMENSION_SIZE;
}

static const struct known_unit *find_unit(const char *text)
{
    g_autofree char *name = typed_name(text);
    g_auto(GStrv) pieces = g_strsplit(name, "_", -1);
    g_autofree char *joined = g_strjoinv("", pieces);
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (is_among(joined, units[i].spellings))
            return &units[i];
    return NULL;
}

static bool read_number(const struct reader *reader, enum column column, double *value, const char **rest)
{
    const char *text = cell(reader, column);
    enum number_reading reading = typed_number(text, reader->decimal_mark, value, rest);
    if (!*text)
        return refuse(reader, "the value is missing; delete the row of a roof that is not known");
    if (reading == NUMBER_AMBIGUOUS)
        return refuse(reader,
                      "'%.40s' may have a decimal mark or a thousands separator; write it without the "
                      "separator, or with one more decimal",
                      text);
    if (reading == NUMBER_INVALID || *value <= 0)
        return refuse(reader, "%s '%.40s' is not a number above zero",
                      column == COLUMN_VALUE ? "the value" : "threads", text);
    return true;
}

/* A cache's name with a unit of size means its size. */
static bool read_value(const struct reader *reader, enum roof *roof, double *value)
{
    const char *attached;
    if (!read_number(reader, COLUMN_VALUE, value, &attached))
        return false;
    const char *text = *attached ? attached : cell(reader, COLUMN_UNIT);
    const struct known_unit *unit = find_unit(text);
    if (*attached && *cell(reader, COLUMN_UNIT) && unit != find_unit(cell(reader, COLUMN_UNIT)))
        return refuse(reader, "'%.40s' disagrees with the unit '%.40s'", cell(reader, COLUMN_VALUE),
                      cell(reader, COLUMN_UNIT));
    if (unit && unit->dimension == DIMENSION_SIZE && *roof >= ROOF_L1 && *roof < ROOF_DRAM)
        *roof += ROOF_L1_SIZE - ROOF_L1;
    enum dimension dimension = dimension_of(*roof);
    if (*text && (!unit || unit->dimension != dimension))
        return refuse(reader, "'%.40s' is not a unit of %s; use %s", text, roof_name(*roof),
                      dimension_units[dimension]);
    if (!*text && dimension == DIMENSION_SIZE && *value < MIN_BARE_CACHE_BYTES)
        return refuse(reader, "%s needs a unit, such as KiB or MiB", roof_name(*roof));
    *value *= unit ? unit->factor : 1;
    if (*value < (dimension == DIMENSION_SIZE ? MIN_CACHE_BYTES : MIN_VALUE) || *value > MAX_VALUE)
        return refuse(reader, "'%.40s %.40s' is out of range for %s", cell(reader, COLUMN_VALUE),
                      cell(reader, COLUMN_UNIT), roof_name(*roof));
    return true;
}

static bool read_threads(const struct reader *reader, enum roof roof, unsigned *threads)
{
    double count = 0;
    const char *rest = "";
    if (!*cell(reader, COLUMN_THREADS) && roof < ROOF_L1_SIZE)
        return refuse(reader, "%s needs the number of threads that reach this value together",
                      roof_name(roof));
    if (*cell(reader, COLUMN_THREADS) && !read_number(reader, COLUMN_THREADS, &count, &rest))
        return false;
    if (*rest || count != floor(count) || count > MAX_THREADS)
        return refuse(reader, "threads '%.40s' is not a whole number up to %d", cell(reader, COLUMN_THREADS),
                      MAX_THREADS);
    *threads = (unsigned)count;
    return true;
}

static bool add_value(const struct reader *reader, enum roof roof, struct roof_value value)
{
    GArray *values = reader->platform->values[roof];
    guint place = 0;
    for (guint i = 0; i < values->len; i++) {
        const struct roof_value *other = &g_array_index(values, struct roof_value, i);
        if (other->threads == value.threads || roof >= ROOF_L1_SIZE)
            return other->value == value.value ||
                   refuse(reader, "%s has another value on line %u; keep one", roof_name(roof), other->line);
        place += other->threads < value.threads;
    }
    if (values->len == MAX_THREAD_COUNTS)
        return refuse(reader, "%s has more than %d rows", roof_name(roof), MAX_THREAD_COUNTS);
    g_array_insert_val(values, place, value);
    return true;
}

static bool overflows_header(const struct reader *reader)
{
    for (guint i = reader->header_cells; i < reader->row->cells->len; i++)
        if (*typed_cell(reader->row, (int)i))
            return true;
    return false;
}

static bool read_cores(const struct reader *reader)
{
    double cores;
    const char *rest;
    if (!read_number(reader, COLUMN_VALUE, &cores, &rest))
        return false;
    if (cores != floor(cores) || cores > MAX_THREADS || (*rest && !is_among(rest, "core cores")))
        return refuse(reader, PLATFORM_CORES " '%.40s' is not a whole number up to %d",
                      cell(reader, COLUMN_VALUE), MAX_THREADS);
    if (reader->platform->cores && reader->platform->cores != cores)
        return refuse(reader, PLATFORM_CORES " has another value further up; keep one");
    reader->platform->cores = (unsigned)cores;
    return true;
}

static bool read_row(struct reader *reader)
{
    g_autofree char *name = typed_name(cell(reader, COLUMN_ROOF));
    enum roof roof = roof_of(name);
    bool is_remark =
        roof == ROOF_COUNT && !*cell(reader, COLUMN_VALUE) && !g_ascii_isdigit(*cell(reader, COLUMN_THREADS));
    if (is_remark || is_header(reader->row) || (roof == ROOF_COUNT && is_detail(name)))
        return true;
    if (g_str_equal(name, PLATFORM_CORES))
        return read_cores(reader);
    if (g_str_equal(name, PLATFORM_DISTURBED)) {
        reader->platform->is_disturbed = true;
        return true;
    }
    if (roof == ROOF_COUNT)
        return refuse(
            reader,
            "'%.40s' is not a roof; they are dp_scalar, dp_vector, dp_fma, the same with sp, l1 to l4, "
            "dram, hbm, l1_size to l4_size, and " PLATFORM_CORES,
            cell(reader, COLUMN_ROOF));
    if (overflows_header(reader))
        return refuse(reader,
                      "there are more cells than in the header; if a number has a comma, put it in quotes or "
                      "use a point");
    struct roof_value value = {.line = reader->row->line};
    return read_value(reader, &roof, &value.value) && read_threads(reader, roof, &value.threads) &&
           add_value(reader, roof, value);
}

/* What the other values prove; failing that, a file with commas between its cells has points in its numbers.
 */
static char find_decimal_mark(const struct typed_table *table, int column)
{
    bool points = false, commas = false, any_comma = false;
    for (guint i = 1; i < table->rows->len; i++) {
        const char *text = typed_cell(table->rows->pdata[i], column);
        points |= typed_decimal_mark(text) == '.';
        commas |= typed_decimal_mark(text) == ',';
        any_comma |= g_ascii_isdigit(*text) && strchr(text, ',');
    }
    if (points != commas)
        return points ? '.' : ',';
    return table->delimiter == ',' && !any_comma ? '.' : 0;
}

static bool read_rows(struct reader *reader, const struct typed_table *table)
{
    reader->row = table->rows->pdata[0];
    reader->header_cells = reader->row->cells->len;
    if (find_columns(reader->row, reader->columns) > 0)
        return refuse(reader, "the header has a column twice");
    reader->decimal_mark = find_decimal_mark(table, reader->columns[COLUMN_VALUE]);
    for (guint i = 1; i < table->rows->len; i++) {
        reader->row = table->rows->pdata[i];
        if (!read_row(reader))
            return false;
    }
    for (int roof = 0; roof < ROOF_COUNT; roof++)
        if (reader->platform->values[roof]->len)
            return true;
    reader->row = table->rows->pdata[0];
    return refuse(reader, "no roof follows the header");
}

struct platform *platform_parse(const char *path, const char *bytes, size_t length, GError **error)
{
    if (length > PLATFORM_MAX_BYTES) {
        g_set_error(error, PLATFORM_ERROR, 0, "%s: a platform file has at most 1 MiB", path);
        return NULL;
    }
    struct typed_table *table =
        typed_table_parse(path, bytes, length, is_header, "roof, threads, value, unit", error);
    if (!table)
        return NULL;
    struct reader reader = {.path = path, .platform = platform_create(path), .error = error};
    if (!read_rows(&reader, table))
        g_clear_pointer(&reader.platform, platform_destroy);
    typed_table_destroy(table);
    return reader.platform;
}

struct platform *platform_read(const char *path, GError **error)
{
    char *bytes = g_malloc(PLATFORM_MAX_BYTES + 1);
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(bytes, 1, PLATFORM_MAX_BYTES + 1, file) : 0;
    int failure = !file || ferror(file) ? errno : 0;
    if (file)
        fclose(file);
    struct platform *platform = failure ? NULL : platform_parse(path, bytes, length, error);
    if (failure)
        g_set_error(error, PLATFORM_ERROR, 0, "%s: %s", path, g_strerror(failure));
    g_free(bytes);
    return platform;
}
