#include "analysis/model/cache/cache_target.h"

#include "analysis/base/units.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/placement.h"
#include "analysis/model/run/platforms.h"
#include "common/quantity.h"

#include <math.h>

#define SHORTEST_LINE_BYTES 32
#define LONGEST_LINE_BYTES 256
#define MAX_TARGET_WAYS 1024
#define MAX_SHARERS 4096

/* Not on the command line: see report_focused_on. */
#define FOCUS_OPTION "focus"

static const struct report_option options[] = {
    {"level", "N", "the measured machine's cache of this level, as 2 or L2 (default: the last)"},
    {"cache", "SIZE", "a cache of this size for each thread, from 8K to 1G"},
    {"line", "BYTES", "its line size: 32, 64, 128 or 256 (default: 64)"},
    {"ways", "N", "its associativity, by virtual address (default: full)"},
    {"sharers", "N", "the threads that share it (default: those placed on it)"},
    {0}};

/* Each is 0 if it was not given. */
struct wishes {
    uint64_t level, bytes, line_bytes, ways, sharers;
};

static bool read_count(const struct report *report, const char *name, uint64_t most, uint64_t *count,
                       GError **error)
{
    const char *text = report_option(report, name);
    guint64 value = 0;
    bool is_level = g_str_equal(name, "level");
    if (text && !g_ascii_string_to_unsigned(text + (is_level && g_ascii_toupper(*text) == 'L'), 10, 1, most,
                                            &value, NULL))
        return report_refuse_usage(error, "--%s %s: expected a whole number from 1 to %u", name, text,
                                   (unsigned)most);
    *count = value;
    return true;
}

static bool is_modelled_line(uint64_t bytes)
{
    return bytes >= SHORTEST_LINE_BYTES && bytes <= LONGEST_LINE_BYTES && (bytes & (bytes - 1)) == 0;
}

static bool read_wishes(const struct report *report, struct wishes *wishes, GError **error)
{
    const char *size = report_option(report, "cache"), *line = report_option(report, "line");
    *wishes = (struct wishes){0};
    if (!read_count(report, "level", MAX_TARGET_LEVELS, &wishes->level, error) ||
        !read_count(report, "ways", MAX_TARGET_WAYS, &wishes->ways, error) ||
        !read_count(report, "sharers", MAX_SHARERS, &wishes->sharers, error))
        return false;
    if (line && (!quantity_parse_size(line, &wishes->line_bytes) || !is_modelled_line(wishes->line_bytes)))
        return report_refuse_usage(error, "--line %s: expected 32, 64, 128 or 256 bytes", line);
    if (size && !quantity_parse_size(size, &wishes->bytes))
        return report_refuse_usage(error, "--cache %s: expected a size such as 32K or 1.5M", size);
    uint64_t part = wishes->bytes / MAX(wishes->sharers, 1);
    if (size && (part < cache_size_bytes(0) || part > cache_size_bytes(CACHE_SIZES - 1)))
        return report_refuse_usage(
            error, "--cache %s: spot measures caches from 8 KiB to 1 GiB for each thread", size);
    if (size && wishes->level)
        return report_refuse_usage(error, "--cache and --level both name the target; give one of them");
    return true;
}

static bool check_options(const struct report *report, GError **error)
{
    struct wishes wishes;
    return read_wishes(report, &wishes, error);
}

static void apply_wishes(struct cache_target *target, const struct wishes *wishes)
{
    target->line_bytes = wishes->line_bytes ? (unsigned)wishes->line_bytes : target->line_bytes;
    target->ways = (unsigned)wishes->ways;
    target->bytes = target->total_bytes / target->sharers;
}

static void add_level(struct cache_targets *targets, const struct caches_row *cache, double sharers)
{
    struct cache_target *target = &targets->levels[targets->level_count++];
    *target = (struct cache_target){
        .level = (unsigned)cache->level,
        .total_bytes = (double)cache->bytes,
        .sharers = sharers,
        .line_bytes = is_modelled_line(cache->line_bytes) ? (unsigned)cache->line_bytes : LINE_BYTES,
        .hardware_ways = cache->ways <= MAX_TARGET_WAYS ? (unsigned)cache->ways : 0};
    g_snprintf(target->name, sizeof target->name, "L%u", target->level);
}

static void add_measured_levels(struct cache_targets *targets, struct report *report)
{
    const struct run *run = report->run;
    const struct ranks_row *rank = FIND_ROW(run, ranks, .rank = report->rank);
    uint64_t topology = rank ? rank->topology : ROW_COUNT(run, ranks) ? ROWS(run, ranks)->topology : 0;
    for (unsigned level = 1; level <= MAX_TARGET_LEVELS; level++) {
        const struct caches_row *cache = FIND_ROW(run, caches, .topology = topology, .level = level);
        if (!cache || !cache->bytes)
            continue;
        /* Threads that outnumber its CPUs take turns, and do not share it at one time. */
        double sharers =
            cache->cpus > 1 ? MIN(placement_cache_sharers(report, level), (double)cache->cpus) : 1;
        add_level(targets, cache, MAX(sharers, 1));
    }
}

static void add_common_levels(struct cache_targets *targets)
{
    static const struct caches_row common[] = {{.level = 1, .bytes = 32 << 10, .ways = 8},
                                               {.level = 2, .bytes = 1 << 20, .ways = 16},
                                               {.level = 3, .bytes = 32 << 20, .ways = 16}};
    targets->is_assumed = true;
    for (size_t i = 0; i < G_N_ELEMENTS(common); i++)
        add_level(targets, &common[i], 1);
}

/* The last level if there is none of that number. */
static struct cache_target *find_level(struct cache_targets *targets, uint64_t level)
{
    size_t i = 0;
    while (i + 1 < targets->level_count && targets->levels[i].level != level)
        i++;
    return &targets->levels[i];
}

/* A level that the file gives no size for stays as measured, unless the file describes a machine without it.
 * So does one of the measured size, for which the threads' real places are known. */
static void apply_platform(struct cache_targets *targets, struct report *report,
                           const struct platform *platform)
{
    const struct run_facts *facts = report_facts(report);
    double node_threads = MAX(ceil((double)facts->cores / (double)MAX(facts->nodes, 1)), 1);
    struct cache_targets measured = *targets;
    targets->level_count = 0;
    for (unsigned level = 1; level <= MAX_TARGET_LEVELS; level++) {
        const struct cache_target *own = find_level(&measured, level);
        struct roof_value cache = platform_cache(platform, level);
        bool is_same = cache.value ? cache.value == own->total_bytes : !platform_lacks_cache(platform, level);
        if (own->level == level && is_same)
            targets->levels[targets->level_count++] = *own;
        else if (cache.value)
            add_level(targets, &(struct caches_row){.level = level, .bytes = (uint64_t)cache.value},
                      MIN(node_threads, cache.threads));
        targets->is_assumed &= !cache.value;
    }
}

static void *build_targets(struct report *report)
{
    struct wishes wishes;
    if (!read_wishes(report, &wishes, NULL))
        wishes = (struct wishes){0};
    struct cache_targets *targets = g_new0(struct cache_targets, 1);
    add_measured_levels(targets, report);
    if (!targets->level_count)
        add_common_levels(targets);
    if (report_platform(report, 0))
        apply_platform(targets, report, report_platform(report, 0));
    targets->is_explicit = wishes.level || wishes.bytes;

    struct cache_target own = cache_target_plain((double)wishes.bytes);
    struct cache_target *chosen = wishes.bytes ? &own : find_level(targets, wishes.level);
    if (wishes.sharers)
        chosen->sharers = (double)wishes.sharers;
    apply_wishes(&own, &wishes);
    for (size_t i = 0; i < targets->level_count; i++)
        apply_wishes(&targets->levels[i], &wishes);
    targets->chosen = *chosen;
    return targets;
}

static const struct model_kind targets_model = {build_targets, g_free};

/* For each level, the targets with that one chosen. */
static void *build_focused_targets(struct report *report)
{
    const struct cache_targets *plain = report_model(report, &targets_model);
    struct cache_targets *focused = g_new0(struct cache_targets, MAX_TARGET_LEVELS);
    for (size_t i = 0; i < MAX_TARGET_LEVELS; i++) {
        focused[i] = *plain;
        focused[i].chosen = *find_level(&focused[i], i + 1);
    }
    return focused;
}

const struct cache_targets *report_cache_targets(struct report *report)
{
    static const struct model_kind focused_model = {build_focused_targets, g_free};
    const char *focus = report_option(report, FOCUS_OPTION);
    if (!focus)
        return report_model(report, &targets_model);
    const struct cache_targets *focused = report_model(report, &focused_model);
    return &focused[g_ascii_digit_value(*focus) - 1];
}

struct report *report_focused_on(struct report *report, const struct cache_target *level)
{
    g_autofree char *number = g_strdup_printf("%u", level->level);
    return report_cache_targets(report)->is_explicit ? report
                                                     : report_with_selection(report, FOCUS_OPTION, number);
}

bool report_check_cache_level(struct report *report, GError **error)
{
    struct wishes wishes;
    if (!read_wishes(report, &wishes, error))
        return false;
    const struct cache_target *chosen = wishes.level ? &report_cache_targets(report)->chosen : NULL;
    if (chosen && chosen->level != wishes.level)
        return report_refuse_usage(error, "--level %s: the machine has no such cache; its last level is %s",
                                   report_option(report, "level"), chosen->name);
    return true;
}

const struct option_group cache_target_options = {
    .name = "target", .title = "The target cache:", .options = options, .check = check_options};

struct cache_target cache_target_plain(double bytes)
{
    return (struct cache_target){
        .name = "cache", .total_bytes = bytes, .sharers = 1, .bytes = bytes, .line_bytes = LINE_BYTES};
}

struct cache_target cache_target_resized(const struct cache_target *target, double bytes)
{
    struct cache_target resized = *target;
    resized.bytes = bytes;
    resized.total_bytes = bytes * target->sharers;
    return resized;
}

bool cache_target_is_modelled(const struct cache_target *target)
{
    return target->sharers > 1 || target->line_bytes != LINE_BYTES || target->ways ||
           target->bytes > (double)cache_size_bytes(CACHE_SIZES - 1);
}

char *cache_target_describe(const struct cache_target *target)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%s of %s", target->name, READABLE(target->total_bytes, UNIT_BYTES));
    if (target->line_bytes != LINE_BYTES)
        g_string_append_printf(text, " with lines of %u bytes", target->line_bytes);
    if (target->ways)
        g_string_append_printf(text, " %s %u way%s", target->line_bytes != LINE_BYTES ? "and" : "with",
                               target->ways, target->ways == 1 ? "" : "s");
    if (target->sharers > 1)
        g_string_append_printf(text, " shared by %.3g threads", target->sharers);
    return g_string_free(text, FALSE);
}
