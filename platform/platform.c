#include "platform/platform.h"

#include <math.h>
#include <string.h>

G_DEFINE_QUARK(spot_platform_error, platform_error)

/* On current processors the first two levels belong to one core. */
#define PRIVATE_LEVELS 2

const char *roof_name(enum roof roof)
{
    // clang-format off
    static const char *const names[ROOF_COUNT] = {
        "dp_scalar", "dp_vector", "dp_fma", "dp_scalar_divide", "dp_vector_divide",
        "sp_scalar", "sp_vector", "sp_fma", "sp_scalar_divide", "sp_vector_divide",
        "l1", "l2", "l3", "l4", "dram", "hbm",
        "l1_size", "l2_size", "l3_size", "l4_size"};
    // clang-format on
    return names[roof];
}

struct platform *platform_create(const char *path)
{
    struct platform *platform = g_new0(struct platform, 1);
    platform->name = g_filename_display_basename(path);
    char *suffix = strrchr(platform->name, '.');
    if (suffix && suffix != platform->name && g_ascii_strcasecmp(suffix, ".csv") == 0)
        *suffix = '\0';
    for (int roof = 0; roof < ROOF_COUNT; roof++)
        platform->values[roof] = g_array_new(false, false, sizeof(struct roof_value));
    return platform;
}

void platform_destroy(struct platform *platform)
{
    if (!platform)
        return;
    for (int roof = 0; roof < ROOF_COUNT; roof++)
        g_array_unref(platform->values[roof]);
    g_free(platform->name);
    g_free(platform);
}

double platform_rate(const struct platform *platform, enum roof roof, double threads)
{
    const struct roof_value *fewer = NULL, *more = NULL;
    for (guint i = 0; !more && i < platform->values[roof]->len; i++) {
        const struct roof_value *each = &g_array_index(platform->values[roof], struct roof_value, i);
        if (each->threads == threads)
            return each->value;
        *(each->threads < threads ? &fewer : &more) = each;
    }
    if (fewer && platform->cores)
        threads = fmin(threads, MAX(platform->cores, fewer->threads));
    if (fewer)
        return fmin(fewer->value * threads / fewer->threads, more ? more->value : INFINITY);
    if (!more)
        return NAN;
    bool is_shared = roof >= ROOF_L1 + PRIVATE_LEVELS;
    return is_shared ? more->value : more->value * threads / more->threads;
}

unsigned platform_threads(const struct platform *platform)
{
    unsigned threads = 1;
    for (int roof = 0; roof < ROOF_L1_SIZE; roof++)
        FOR_EACH_ELEMENT (platform->values[roof], const struct roof_value, each)
            threads = MAX(threads, each->threads);
    return threads;
}

struct roof_value platform_cache(const struct platform *platform, unsigned level)
{
    struct roof_value cache = {0};
    if (level >= 1 && level <= PLATFORM_CACHE_LEVELS && platform->values[ROOF_L1_SIZE + level - 1]->len)
        cache = g_array_index(platform->values[ROOF_L1_SIZE + level - 1], struct roof_value, 0);
    if (!cache.threads)
        cache.threads = level <= PRIVATE_LEVELS ? 1 : platform_threads(platform);
    return cache;
}

bool platform_lacks_cache(const struct platform *platform, unsigned level)
{
    bool has_earlier_size = false;
    for (unsigned each = 2; each <= PLATFORM_CACHE_LEVELS; each++) {
        bool has_size = platform->values[ROOF_L1_SIZE + each - 1]->len;
        if (each >= level && (has_size || platform->values[ROOF_L1 + each - 1]->len))
            return false;
        has_earlier_size |= has_size;
    }
    return has_earlier_size;
}

void platform_add_row(GString *rows, const char *roof, const char *suffix, unsigned threads, double value,
                      const char *unit)
{
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    /* Never three decimals, which after a spreadsheet's changes could be read as thousands. */
    g_ascii_formatd(digits, sizeof digits,
                    value == floor(value) ? "%.0f"
                    : value < 1           ? "%.4f"
                                          : "%.2f",
                    value);
    g_string_append_printf(rows, "%s%s,%u,%s,%s\n", roof, suffix, threads, digits, unit);
}
