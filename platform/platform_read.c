#include "platform/arch/kernel_names.h"
#include "platform/platform.h"
#include "platform/typed_table.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define MAX_ROOF_THREADS 1000000
#define MAX_THREAD_COUNTS 1024
/* In GFLOP/s, GB/s or bytes; values outside are typing errors. */
#define MIN_ROOF_RATE 1e-6
#define MIN_ROOF_BYTES 1024
#define MAX_ROOF_VALUE 1e15
/* A cache size below this without a unit is more likely in KiB than in bytes, but spot does not guess. */
#define MIN_BARE_CACHE_BYTES 8192

#define REFUSE_FILE(...) (g_set_error(error, PLATFORM_ERROR, 0, __VA_ARGS__), false)

struct platform_reader {
    guint roof, threads, value, unit; /* the numbers of their cells; G_MAXUINT for one that is missing */
    guint header_cells, repeated_headings;
    char decimal_mark; /* 0 if the file does not tell */
    bool is_measured;
};

struct roof_row {
    const char *roof, *threads, *value, *unit;
    char decimal_mark;
};

static const char *cell_at(const struct typed_row *row, guint number)
{
    return number < row->cells->len ? row->cells->pdata[number] : "";
}

static bool read_header(const struct typed_row *row, struct platform_reader *reader)
{
    *reader =
        (struct platform_reader){G_MAXUINT, G_MAXUINT, G_MAXUINT, G_MAXUINT, .header_cells = row->cells->len};
    for (guint i = 0; i < reader->header_cells; i++) {
        const char *name = cell_at(row, i);
        guint *number = typed_key_is(name, "^roofs?$")             ? &reader->roof
                        : typed_key_is(name, "^(threads?|cores)$") ? &reader->threads
                        : typed_key_is(name, "^values?$")          ? &reader->value
                        : typed_key_is(name, "^units?$")           ? &reader->unit
                                                                   : NULL;
        if (number) {
            reader->repeated_headings += *number != G_MAXUINT;
            *number = i;
        }
    }
    return MAX(reader->roof, MAX(reader->threads, reader->value)) != G_MAXUINT;
}

/* ROOF_COUNT for an unknown name. */
static enum roof roof_of(const char *text)
{
    g_autofree char *key = typed_key(text);
    g_autofree char *short_key = typed_replace(key, "^(l.)d?(cache)?", "\\1");
    g_autofree char *name = typed_replace(short_key, "bytes$", "size");
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++) {
        g_autofree char *known = typed_key(roof_name(roof));
        if (g_str_equal(name, known))
            return roof;
    }
    return typed_key_is(text, "^(memory|ram|ddr)$") ? ROOF_DRAM : ROOF_COUNT;
}

/* NAN unless it is a unit of this roof. Rates are decimal and cache sizes binary, as on data sheets. */
static double unit_factor(const char *unit, enum roof roof)
{
    g_autofree char *key = typed_key(unit);
    if (!typed_key_is(key, roof < ROOF_L1        ? "^[kmgt]?(flops?(/s)?|f/s)$"
                           : roof < ROOF_L1_SIZE ? "^([kmgt]i?)?b(ytes?)?/s$"
                                                 : "^([kmg]|([kmg]i?)?b(ytes?)?)$"))
        return NAN;
    static const char prefixes[] = "kmgt";
    double power = strchr(prefixes, *key) ? (double)(strchr(prefixes, *key) - prefixes + 1) : 0;
    return roof >= ROOF_L1_SIZE ? pow(1024, power)
           : key[1] == 'i'      ? pow(1024, power) / 1e9
                                : pow(1000, power - 3);
}

static bool read_number(const struct roof_row *row, const char *text, double *value, const char **rest,
                        GError **error)
{
    double point = typed_number(text, '.', rest), comma = typed_number(text, ',', rest);
    *value = isnan(point) || (row->decimal_mark == ',' && !isnan(comma)) ? comma : point;
    if (!*text)
        return REFUSE_FILE("the value is missing; delete the row of a roof that is not known");
    if (!row->decimal_mark && islessgreater(point, comma))
        return REFUSE_FILE("'%.40s' may have a decimal mark or a thousands separator; write it without the "
                           "separator, or with one more decimal",
                           text);
    return *value > 0 || REFUSE_FILE("%s '%.40s' is not a number above zero",
                                     text == row->value ? "the value" : "threads", text);
}

static bool read_count(const struct roof_row *row, const char *text, unsigned *count, GError **error)
{
    double value;
    const char *rest;
    if (!read_number(row, text, &value, &rest, error))
        return false;
    if (value != floor(value) || value > MAX_ROOF_THREADS || !typed_key_is(rest, "^(cores?)?$"))
        return REFUSE_FILE("%s '%.40s' is not a whole number up to %d",
                           text == row->value ? PLATFORM_CORES : "threads", text, MAX_ROOF_THREADS);
    *count = (unsigned)value;
    return true;
}

/* A cache's name with a unit of size means its size. */
static bool read_value(const struct roof_row *row, enum roof *roof, double *value, GError **error)
{
    const char *unit;
    if (!read_number(row, row->value, value, &unit, error))
        return false;
    unit = *unit ? unit : row->unit;
    if (*roof >= ROOF_L1 && *roof < ROOF_DRAM && !isnan(unit_factor(unit, ROOF_L1_SIZE)))
        *roof += ROOF_L1_SIZE - ROOF_L1;
    bool is_size = *roof >= ROOF_L1_SIZE;
    double factor = *unit ? unit_factor(unit, *roof) : 1;
    if (isnan(factor))
        return REFUSE_FILE("'%.40s' is not a unit of %s; use %s", unit, roof_name(*roof),
                           is_size           ? "KiB or MiB"
                           : *roof < ROOF_L1 ? "GFLOP/s"
                                             : "GB/s");
    if (*row->unit && factor != unit_factor(row->unit, *roof))
        return REFUSE_FILE("'%.40s' disagrees with the unit '%.40s'", row->value, row->unit);
    if (!*unit && is_size && *value < MIN_BARE_CACHE_BYTES)
        return REFUSE_FILE("%s needs a unit, such as KiB or MiB", roof_name(*roof));
    *value *= factor;
    return (*value >= (is_size ? MIN_ROOF_BYTES : MIN_ROOF_RATE) && *value <= MAX_ROOF_VALUE) ||
           REFUSE_FILE("'%.40s %.40s' is out of range for %s", row->value, row->unit, roof_name(*roof));
}

static bool add_value(GArray *values, enum roof roof, struct roof_value value, GError **error)
{
    if (!value.threads && roof < ROOF_L1_SIZE)
        return REFUSE_FILE("%s needs the number of threads that reach this value together", roof_name(roof));
    guint place = 0;
    FOR_EACH_ELEMENT (values, const struct roof_value, other) {
        if (other->threads == value.threads || roof >= ROOF_L1_SIZE)
            return other->value == value.value ||
                   REFUSE_FILE("%s has another value on line %u; keep one", roof_name(roof), other->line);
        place += other->threads < value.threads;
    }
    g_array_insert_val(values, place, value);
    return values->len <= MAX_THREAD_COUNTS ||
           REFUSE_FILE("%s has more than %d rows", roof_name(roof), MAX_THREAD_COUNTS);
}

/* PRICE_COUNT for an unknown name. */
static enum price price_of(const char *text)
{
    g_autofree char *key = typed_key(text);
    for (enum price price = 0; price < PRICE_COUNT; price++) {
        g_autofree char *known = typed_key(price_name(price));
        if (g_str_equal(key, known))
            return price;
    }
    return PRICE_COUNT;
}

/* NAN unless it is a unit of time. */
static double unit_ns(const char *unit)
{
    return typed_key_is(unit, "^ps$")       ? 1e-3
           : typed_key_is(unit, "^(ns)?$")  ? 1
           : typed_key_is(unit, "^(u|μ)s$") ? 1e3
                                            : NAN;
}

static bool read_price(struct platform *platform, const struct roof_row *row, enum price price,
                       GError **error)
{
    const char *unit, *name = price_name(price);
    double ns;
    unsigned threads = 1;
    if (!read_number(row, row->value, &ns, &unit, error) ||
        (*row->threads && !read_count(row, row->threads, &threads, error)))
        return false;
    if (threads != 1)
        return REFUSE_FILE("%s is a time on one core, so threads must be 1 or empty", name);
    unit = *unit ? unit : row->unit;
    if (isnan(unit_ns(unit)))
        return REFUSE_FILE("'%.40s' is not a unit of %s; use ns", unit, name);
    if (*row->unit && unit_ns(unit) != unit_ns(row->unit))
        return REFUSE_FILE("'%.40s' disagrees with the unit '%.40s'", row->value, row->unit);
    ns *= unit_ns(unit);
    if (!price_is_possible(ns))
        return REFUSE_FILE("'%.40s %.40s' is out of range for %s", row->value, row->unit, name);
    if (platform->prices_ns[price] && platform->prices_ns[price] != ns)
        return REFUSE_FILE("%s has another value further up; keep one", name);
    platform->prices_ns[price] = ns;
    return true;
}

/* A remark, the header again, or one kernel's own result from spot-roofs. */
static bool is_passed_over(const struct roof_row *row, bool is_measured)
{
    return (!*row->value && !g_ascii_isdigit(*row->threads)) ||
           (typed_key_is(row->roof, "^roofs?$") && typed_key_is(row->value, "^values?$")) ||
           typed_key_is(row->roof, "^([ds]p" KNOWN_KERNEL_NAMES "|(l[1-4]|dram|hbm)(load|update|tested))$") ||
           (is_measured && typed_key_is(row->roof, "^[ds]p"));
}

/* Such rows may hold anything, so one that makes no sense is passed over too. */
static void note_read_rate(struct platform *platform, const struct roof_row *row)
{
    g_autofree char *key = typed_key(row->roof);
    if (!g_str_has_suffix(key, "load") || !g_str_equal(row->threads, "1"))
        return;
    key[strlen(key) - strlen("load")] = '\0';
    enum roof roof = roof_of(key);
    double gbs;
    if (roof >= ROOF_L1 && roof <= ROOF_HBM && read_value(row, &roof, &gbs, NULL) && roof <= ROOF_HBM)
        platform->read_gbs[roof] = gbs;
}

static bool read_row(struct platform *platform, const struct typed_row *typed,
                     const struct platform_reader *reader, GError **error)
{
    struct roof_row row = {cell_at(typed, reader->roof), cell_at(typed, reader->threads),
                           cell_at(typed, reader->value), cell_at(typed, reader->unit), reader->decimal_mark};
    enum roof roof = roof_of(row.roof);
    if (roof == ROOF_COUNT && is_passed_over(&row, reader->is_measured)) {
        note_read_rate(platform, &row);
        return true;
    }
    if (strstr(row.threads, TYPED_BAD_BYTE) || strstr(row.value, TYPED_BAD_BYTE) ||
        strstr(row.unit, TYPED_BAD_BYTE))
        return REFUSE_FILE("a number or unit has a character that is not UTF-8; save the file as CSV UTF-8");
    if (typed_key_is(row.roof, "^" PLATFORM_DISTURBED "$"))
        return platform->is_disturbed = true;
    unsigned cores = platform->cores;
    if (typed_key_is(row.roof, "^nodecores$"))
        return read_count(&row, row.value, &platform->cores, error) &&
               (!cores || cores == platform->cores ||
                REFUSE_FILE(PLATFORM_CORES " has another value further up; keep one"));
    enum price price = roof == ROOF_COUNT ? price_of(row.roof) : PRICE_COUNT;
    if (roof == ROOF_COUNT && price == PRICE_COUNT)
        return REFUSE_FILE("'%.40s' is not a roof; they are dp_scalar, dp_vector, dp_fma, the same with sp, "
                           "l1 to l4, dram, hbm, l1_size to l4_size, " PLATFORM_CORES
                           ", and prices such as dram_latency",
                           row.roof);
    for (guint i = reader->header_cells; i < typed->cells->len; i++)
        if (*cell_at(typed, i))
            return REFUSE_FILE("there are more cells than in the header; if a number has a comma, put it in "
                               "quotes or use a point");
    if (price != PRICE_COUNT)
        return read_price(platform, &row, price, error);
    struct roof_value value = {.line = typed->line};
    return read_value(&row, &roof, &value.value, error) &&
           (!*row.threads || read_count(&row, row.threads, &value.threads, error)) &&
           add_value(platform->values[roof], roof, value, error);
}

/* The decimal mark is what the values prove, or else the point if commas part the cells. */
static void survey_rows(struct platform_reader *reader, const GArray *rows, guint first, char delimiter)
{
    bool points = false, commas = false, any_comma = false;
    for (guint i = first; i < rows->len; i++) {
        const struct typed_row *row = &g_array_index(rows, struct typed_row, i);
        const char *rest, *text = cell_at(row, reader->value);
        bool point = !isnan(typed_number(text, '.', &rest)), comma = !isnan(typed_number(text, ',', &rest));
        points |= point && !comma;
        commas |= comma && !point;
        any_comma |= (point || comma) && strchr(text, ',');
        reader->is_measured |= g_str_equal(cell_at(row, reader->roof), PLATFORM_MEASURED);
    }
    if (points != commas || (delimiter == ',' && !any_comma))
        reader->decimal_mark = commas ? ',' : '.';
}

/* From the header on, which is row `first`. */
static bool read_rows(struct platform *platform, const struct platform_reader *reader, const GArray *rows,
                      guint first, GError **error)
{
    const struct typed_row *all = (const struct typed_row *)rows->data;
    if (reader->repeated_headings)
        return REFUSE_FILE("line %u: the header has a column twice", all[first].line);
    for (guint i = first + 1; i < rows->len; i++)
        if (!read_row(platform, &all[i], reader, error)) {
            g_prefix_error(error, "line %u: ", all[i].line);
            return false;
        }
    for (enum roof roof = 0; roof < ROOF_COUNT; roof++)
        if (platform->values[roof]->len)
            return true;
    for (enum price price = 0; price < PRICE_COUNT; price++)
        if (platform->prices_ns[price])
            return true;
    return REFUSE_FILE("line %u: no roof follows the header", all[first].line);
}

static bool read_text(struct platform *platform, const char *bytes, size_t length, GError **error)
{
    if (length > PLATFORM_MAX_BYTES)
        return REFUSE_FILE("a platform file has at most 1 MiB");
    bool says_utf16 = length >= 2 && (!memcmp(bytes, "\xff\xfe", 2) || !memcmp(bytes, "\xfe\xff", 2));
    g_autofree char *converted =
        says_utf16 ? g_convert(bytes, (gssize)length, "UTF-8", "UTF-16", NULL, &length, NULL) : NULL;
    bytes = says_utf16 ? converted : bytes;
    if ((says_utf16 && !converted) || (length && memchr(bytes, '\0', length)))
        return REFUSE_FILE("this is not UTF-8 text; save it as CSV UTF-8");
    unsigned open_line, first_open_line = 0;
    for (const char *delimiter = ",;\t|"; length && *delimiter; delimiter++) {
        g_autoptr(GArray) rows = typed_rows(bytes, length, *delimiter, &open_line);
        struct platform_reader reader;
        for (guint i = 0; !open_line && i < rows->len; i++)
            if (read_header(&g_array_index(rows, struct typed_row, i), &reader)) {
                survey_rows(&reader, rows, i, *delimiter);
                return read_rows(platform, &reader, rows, i, error);
            }
        first_open_line = first_open_line ?: open_line;
    }
    if (first_open_line)
        return REFUSE_FILE("line %u: a quotation mark is never closed", first_open_line);
    return REFUSE_FILE("%s; it needs a header row with roof, threads, value, unit",
                       length ? "no header was found" : "the file is empty");
}

struct platform *platform_parse(const char *path, const char *bytes, size_t length, GError **error)
{
    struct platform *platform = platform_create(path);
    if (!read_text(platform, bytes, length, error))
        g_clear_pointer(&platform, platform_destroy);
    g_prefix_error(error, "%s: ", path);
    return platform;
}

struct platform *platform_read(const char *path, GError **error)
{
    g_autofree char *bytes = g_malloc(PLATFORM_MAX_BYTES + 1);
    FILE *file = fopen(path, "rb");
    size_t length = file ? fread(bytes, 1, PLATFORM_MAX_BYTES + 1, file) : 0;
    bool is_read = (file && !ferror(file)) || REFUSE_FILE("%s: %s", path, g_strerror(errno));
    if (file)
        fclose(file);
    return is_read ? platform_parse(path, bytes, length, error) : NULL;
}
