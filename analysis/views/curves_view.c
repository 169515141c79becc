#include "analysis/base/numbers.h"
#include "analysis/views/frame/memory_columns.h"
#include "analysis/views/frame/view.h"

static const struct sheet_column columns[] = {
    {"cache_bytes", "Cache", UNIT_BYTES, SHOW_ALWAYS, "The size of the cache."},
    FETCHES_COLUMN(SHOW_ALWAYS),
    FETCH_RANGE_COLUMNS(SHOW_USUALLY),
    FETCH_RATIO_COLUMN(SHOW_ALWAYS),
    MISS_RATIO_COLUMN(SHOW_ALWAYS),
    FETCH_UTILIZATION_COLUMN(SHOW_ALWAYS),
    {"corrected_fetch_ratio", "If all used", UNIT_RATIO, SHOW_USUALLY,
     "The fetch ratio if every fetched byte were used: less is fetched, and the data fits a smaller cache."},
    {"writeback_ratio", "Write ratio", UNIT_RATIO, SHOW_IF_ROOM, "Write-backs per access."},
    WRITEBACK_UTILIZATION_COLUMN(SHOW_IF_ROOM),
    {"communication_ratio", "Comm. ratio", UNIT_RATIO, SHOW_IF_ROOM,
     "Lines taken from another thread's cache, per access."},
    {"communication_utilization", "Comm. use", UNIT_RATIO, SHOW_IF_ROOM,
     "The share of those lines that one thread wrote and the other used."},
    BASIS_COLUMN,
    {0}};

/* Left out if it is zero or unknown throughout. */
static struct chart_series *add_series(const struct sheet *sheet, struct chart *chart, const char *column,
                                       const char *name, enum series_style style)
{
    bool is_empty = true;
    FOR_EACH_IN (sheet->rows, struct sheet_row, row)
        is_empty &= none_or_unknown(row_number(row, column));
    if (is_empty && chart->series->len)
        return NULL;
    struct chart_series *series = chart_add_series(chart, name, style);
    FOR_EACH_IN (sheet->rows, struct sheet_row, row)
        series_add(series, row_number(row, "cache_bytes"), row_number(row, column), NULL);
    return series;
}

static void add_charts(struct sheet *sheet, struct report *report, double accesses)
{
    struct chart *ratios =
        sheet_add_cache_chart(sheet, report, "Fetches and misses by cache size", "Cache size", "Per access");
    struct chart_series *fetches = add_series(sheet, ratios, "fetch_ratio", "fetch ratio", SERIES_LINE);
    for (guint i = 0; fetches && i < fetches->points->len; i++) {
        struct chart_point *point = &g_array_index(fetches->points, struct chart_point, i);
        point->low = share_of(row_number(sheet->rows->pdata[i], "fetches_low"), accesses);
        point->high = share_of(row_number(sheet->rows->pdata[i], "fetches_high"), accesses);
    }
    add_series(sheet, ratios, "miss_ratio", "miss ratio", SERIES_LINE);
    add_series(sheet, ratios, "corrected_fetch_ratio", "if all were used", SERIES_DASHED);

    struct chart *shares =
        sheet_add_cache_chart(sheet, report, "Utilization by cache size", "Cache size", "Bytes used");
    shares->skips_text = true;
    shares->least_top = 1;
    add_series(sheet, shares, "fetch_utilization", "of fetches", SERIES_LINE);
    add_series(sheet, shares, "writeback_utilization", "of write-backs", SERIES_LINE);
    add_series(sheet, shares, "communication_utilization", "of communication", SERIES_LINE);
}

static void describe(struct report *report, struct sheet *sheet, const struct program_loop *only,
                     double accesses)
{
    struct named_place place = only ? place_of_loop(report->run, only->code) : (struct named_place){0};
    g_autofree char *where = only ? place_describe(&place) : NULL;
    g_autofree char *what = only ? g_strdup_printf("%s in %s", only->id, where) : g_strdup("The program");
    sheet_add_lead(sheet, "%s made %s accesses. Each row is for a cache of that size %s.", what,
                   READABLE(accesses, UNIT_COUNT),
                   report_option(report, "sharers") ? "that the threads share" : "for each thread");
}

static bool fill(struct report *report, struct sheet *sheet, GError **error)
{
    const struct program_loop *only;
    if (!memory_view_begin(report, &only, error))
        return false;
    const struct memory *memory = report_memory(report);
    if (memory->no_traffic)
        return sheet_set_unavailable(sheet, "%s", memory->no_traffic);
    if (only && only->work.traced == 0)
        return sheet_set_unavailable(sheet, "No trace window saw this loop touch memory.");
    struct cache_target shape = report_cache_targets(report)->chosen;
    if (!report_option(report, "sharers"))
        shape.sharers = 1;
    double accesses = only ? only->work.accesses : memory->work.accesses;
    for (unsigned size = 0; size < CACHE_SIZES; size++) {
        struct cache_target target =
            cache_target_resized(&shape, (double)cache_size_bytes(size) / shape.sharers);
        struct traffic traffic = only ? loop_traffic(only, &target) : memory_traffic(memory, &target);
        struct sheet_row *row = sheet_add_row(sheet);
        row_set(row, "cache_bytes", (double)cache_size_bytes(size));
        row_set_traffic(row, report, &traffic);
        row_set(row, "corrected_fetch_ratio",
                share_of(groups_corrected_fetches(only ? only->groups : memory->groups, &target), accesses));
        row->is_minor = size % 2;
    }
    sheet->shows_all_rows = true;
    describe(report, sheet, only, accesses);
    add_charts(sheet, report, accesses);
    return true;
}

static const struct view curves_view = {
    .name = "curves",
    .title = "Cache curves",
    .purpose = "fetches, misses and utilization for every cache size",
    .chapter = CHAPTER_MEMORY,
    .place = 30,
    .variants = VARIANTS_BY_LOOP,
    .columns = columns,
    .applies = memory_view_applies,
    .fill = fill,
};
REGISTER_VIEW(curves_view);
