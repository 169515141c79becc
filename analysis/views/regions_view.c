/* The regions that the program has named, and what the default page says of them. */
#include "analysis/base/numbers.h"
#include "analysis/model/calls/region_faults.h"
#include "analysis/model/calls/region_times.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/run/spreads.h"
#include "analysis/sheet/words.h"
#include "analysis/views/frame/overview.h"
#include "analysis/views/frame/view.h"

#include <string.h>

/* The page names so many regions, down to this share of the time in all. */
#define NAMED_ON_PAGE 6
#define SHARE_FOR_PAGE 0.01
#define NAME_COLUMNS_ON_PAGE 40

/* From this share of the time in regions on, a reader should know that tracing has slowed them. */
#define NOTABLE_TRACED_SHARE 0.02

static const struct sheet_column columns[] = {
    {"region", "Region", UNIT_TEXT, SHOW_ALWAYS, "The name given to spot_begin, or Kokkos's label."},
    {"parent", "Parent", UNIT_TEXT, SHOW_NEVER, "The region around it; empty if there is none."},
    {"calls", "Calls", UNIT_COUNT, SHOW_ALWAYS, "Times that it began."},
    {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS,
     "Wall time from begin to end, summed over the threads and ranks that began it."},
    {"self_s", "Self", UNIT_SECONDS, SHOW_USUALLY, "The part outside the regions within it."},
    {"mpi_s", "MPI", UNIT_SECONDS, SHOW_USUALLY, "The part of time_s in MPI calls, but for those on files."},
    {"io_s", "I/O", UNIT_SECONDS, SHOW_USUALLY,
     "The part of time_s in I/O, from samples and measured waits."},
    {"min_rank_s", "Min rank", UNIT_SECONDS, SHOW_USUALLY,
     "The least time of a rank; 0 if one never came here."},
    {"max_rank_s", "Max rank", UNIT_SECONDS, SHOW_USUALLY, "The most time of a rank."},
    {"max_rank", "Slowest rank", UNIT_INTEGER, SHOW_IF_ROOM, "The rank with the most time."},
    {"traced_s", "Traced", UNIT_SECONDS, SHOW_NEVER,
     "The part of time_s in trace windows and outside MPI, where the program runs slower."},
    {"kind", "Kind", UNIT_TEXT, SHOW_NEVER, "program, kokkos-region, kokkos-kernel or others."},
    {"depth", "Depth", UNIT_INTEGER, SHOW_NEVER,
     "0 for an outermost region. Each row is followed by those within it."},
    {0}};

static const char *kind_name(uint64_t kind)
{
    static const char *const names[] = {"program", "kokkos-region", "kokkos-kernel", "others"};
    return kind < G_N_ELEMENTS(names) ? names[kind] : NULL;
}

static void set_spread(struct report *report, struct sheet_row *row, const struct region_time *time)
{
    struct spread spread = run_spread(
        report_spreads(report), (struct spreads_key){.kind = SPREAD_NAMED_REGION, .line = time->region});
    row_set(row, "min_rank_s", (double)spread.min_ns / 1e9);
    row_set(row, "max_rank_s", (double)spread.max_ns / 1e9);
    row_set(row, "max_rank", spread.max_ns ? (double)spread.max_rank : NAN);
}

static void add_rows(struct report *report, struct sheet *sheet, const GPtrArray *times, int depth)
{
    const struct run_facts *facts = report_facts(report);
    FOR_EACH_IN (times, const struct region_time, time) {
        const struct named_regions_row *region = FIND_ROW(report->run, named_regions, .region = time->region);
        g_autofree char *name = region_name_of(report->run, time->region);
        g_autofree char *parent =
            region && region->parent ? region_name_of(report->run, region->parent) : NULL;
        struct sheet_row *row = view_add_split_row(sheet, time->rank, time->thread);
        row->depth = depth;
        row_set_text(row, "region", name);
        row_set_text(row, "parent", parent);
        row_set_text(row, "kind", region ? kind_name(region->kind) : NULL);
        row_set(row, "depth", depth);
        row_set(row, "calls", time->calls);
        row_set(row, "time_s", time->time_s);
        row_set(row, "self_s", time->self_s);
        row_set(row, "traced_s", time->traced_s);
        if (facts->has_unseen_mpi)
            row_set_unknown(row, "mpi_s", "spot could not see the MPI calls of some ranks");
        else
            row_set(row, "mpi_s", time->mpi_s);
        if (facts->no_samples)
            row_set_unknown(row, "io_s", "spot took no samples");
        else
            row_set(row, "io_s", time->io_s);
        set_spread(report, row, time);
        add_rows(report, sheet, time->children, depth + 1);
    }
}

static void hide_column(struct sheet *sheet, const char *name)
{
    sheet_column_at(sheet, sheet_find_column(sheet, name))->show = SHOW_NEVER;
}

static void hide_idle_columns(struct report *report, struct sheet *sheet)
{
    if (!report_facts(report)->uses_mpi)
        hide_column(sheet, "mpi_s");
    if (report_facts(report)->ranks > 1 && report->by == SPLIT_NONE)
        return;
    hide_column(sheet, "min_rank_s");
    hide_column(sheet, "max_rank_s");
    hide_column(sheet, "max_rank");
}

static void add_notes(struct sheet *sheet, const struct region_times *times)
{
    double time_s = 0, traced_s = 0;
    FOR_EACH_IN (times->roots, const struct region_time, time) {
        time_s += time->time_s;
        traced_s += time->traced_s;
    }
    sheet_add_lead(sheet, "Wall time, summed over the threads and ranks that began each region.");
    if (traced_s > NOTABLE_TRACED_SHARE * time_s)
        sheet_add_note(
            sheet,
            "These times are what the program's own clock shows, so they include %s in trace windows, "
            "where it ran slower. SPOT_MODE=time has none.",
            READABLE(traced_s, UNIT_SECONDS));
}

static bool applies(struct report *report)
{
    return ROW_COUNT(report->run, named_region_times) || ROW_COUNT(report->run, stray_ends);
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    view_add_split_columns(report, sheet, "region");
    if (!applies(report))
        return sheet_set_unavailable(sheet, "The profile has no named regions: the program called no "
                                            "spot_begin and gave no label of Kokkos's, "
                                            "or an older spot, which did not record them, wrote it.");
    if (view_lacks_rank(report, sheet))
        return true;
    if (report->by != SPLIT_NONE && report->run->folded)
        return sheet_set_unavailable(
            sheet, "A run of this size keeps each region's sum, least and most over the ranks. "
                   "Report on the ranks' own files.");
    struct region_times *times = region_times_create(report, report->by);
    add_rows(report, sheet, times->roots, 0);
    hide_idle_columns(report, sheet);
    add_notes(sheet, times);
    region_times_destroy(times);
    g_autoptr(GPtrArray) faults = region_faults_describe(report->run);
    FOR_EACH_IN (faults, const char, fault)
        sheet_add_note(sheet, "%s", fault);
    if (!sheet->rows->len)
        return sheet_set_unavailable(sheet,
                                     "No named region ran in this selection while spot was recording.%s%s",
                                     faults->len ? " " : "", faults->len ? (char *)faults->pdata[0] : "");
    return true;
}

static const struct view regions_view = {
    .name = "regions",
    .title = "Named regions",
    .purpose = "time in the regions of spot_begin, and in Kokkos's kernels",
    .chapter = CHAPTER_TIME,
    .place = 15,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_THREAD,
    .applies = applies,
    .fill = fill,
};
REGISTER_VIEW(regions_view);

static int most_self_time_first(const void *left, const void *right)
{
    const struct region_time *a = left, *b = right;
    return a->self_s != b->self_s ? compare_falling(a->self_s, b->self_s)
                                  : compare_integers(a->region, b->region);
}

/* "triad 1.2 s, add 0.9 s" */
static char *list_longest(const struct run *run, const struct region_times *times)
{
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(times->all), most_self_time_first);
    double all_s = 0;
    for (const GList *item = sorted; item; item = item->next)
        all_s += ((const struct region_time *)item->data)->self_s;
    GString *list = g_string_new(NULL);
    unsigned listed = 0;
    for (const GList *item = sorted; item && listed < NAMED_ON_PAGE; item = item->next, listed++) {
        const struct region_time *time = item->data;
        if (listed && time->self_s < SHARE_FOR_PAGE * all_s)
            break;
        g_autofree char *whole = region_name_of(run, time->region), *clean = words_clean(whole, false),
                        *name = words_cut(clean, NAME_COLUMNS_ON_PAGE, false);
        g_string_append_printf(list, "%s%s %s", listed ? ", " : "", name,
                               READABLE(time->self_s, UNIT_SECONDS));
    }
    return g_string_free(list, FALSE);
}

static void add_to_page(struct report *report, struct page *page)
{
    if (!applies(report))
        return;
    struct region_times *times = region_times_create(report, SPLIT_NONE);
    g_autofree char *list = list_longest(report->run, times);
    region_times_destroy(times);
    if (*list)
        sheet_add_lead(page_add_section(page, ORDER_FUNCTIONS + 2, "Named regions", NULL, "regions"),
                       "Longest, without the regions within them: %s.", list);
    g_autoptr(GPtrArray) faults = region_faults_describe(report->run);
    FOR_EACH_IN (faults, const char, fault)
        page_add_caveat(page, "%s", fault);
}

static const struct overview_part part = {.order = ORDER_FUNCTIONS + 2, .add_to_page = add_to_page};
REGISTER_OVERVIEW(part);
