/* The hottest loops and what limits them, on the default page. */
#include "analysis/base/numbers.h"
#include "analysis/model/calls/library_entries.h"
#include "analysis/model/calls/side_times.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/cost/verdict.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/split/time_split.h"
#include "analysis/views/frame/memory_columns.h"
#include "analysis/views/frame/overview.h"

#define PAGE_LOOPS 5
#define PAGE_VERDICTS 3
#define NOTABLE_TIME_SHARE 0.01
#define LEADING_LIMIT_SHARE 0.4 /* of the computing time, for a limit to describe the program */
#define LIMIT_WEIGHT 0.09       /* puts it after any issue that is worth a verdict */

static const struct sheet_column columns[] = {
    LOOP_COLUMN,
    FUNCTION_COLUMN,
    SOURCE_COLUMNS,
    {"share", "Share", UNIT_RATIO, SHOW_ALWAYS,
     "The loop's share of the computing time, without its inner loops."},
    {"bound", "Bound by", UNIT_TEXT, SHOW_ALWAYS, "The limit that accounts for its time, or unknown."},
    FETCH_RATIO_COLUMN(SHOW_ALWAYS),
    MISS_RATIO_COLUMN(SHOW_IF_ROOM),
    FETCH_UTILIZATION_COLUMN(SHOW_USUALLY),
    BASIS_COLUMN,
    {0}};

/* What to call a loop's function in place of an offset in a library; else NULL. */
static char *describe_if_nameless(struct report *report, const struct program_loop *loop)
{
    const struct run *run = report->run;
    if (!code_is_nameless_in_library(report, loop->code))
        return NULL;
    const struct samples_row *longest = NULL;
    FOR_EACH_ROW (run, samples, sample)
        if ((!longest || sample->time_ns > longest->time_ns) &&
            place_of_code(run, sample->code).function_id == loop->function)
            longest = sample;
    return nameless_describe(report, loop->code, longest ? longest->path : 0);
}

/* I/O has a section of its own. */
static double computing_s(struct report *report, const struct program_loop *loop)
{
    return loop->work.time_s - side_times_of(report, loop->code).own_io_s;
}

static void add_loop(struct report *report, struct sheet *section, const struct program_loop *loop,
                     double share)
{
    const struct memory *memory = report_memory(report);
    struct traffic traffic = loop_traffic(loop, report_leading_cache(report));
    struct sheet_row *row = sheet_add_row(section);
    row_set_text(row, "loop", loop->id);
    row_set_code_place(row, &loop->place);
    g_autofree char *nameless = describe_if_nameless(report, loop);
    if (nameless)
        row_set_text(row, "function", nameless);
    row_set(row, "share", share);
    if (memory->no_traffic)
        row_set_basis(row, report_time_basis(report, loop->work.samples));
    else
        row_set_traffic(row, report, &traffic);
    const struct verdict *verdict = verdict_of(report, loop);
    if (!verdict)
        return;
    g_autofree char *sentence = verdict_describe(report, verdict);
    row_set_text(row, "bound", limit_name(verdict->bound));
    /* Those who only call a library can change its data, but not its instructions. */
    bool is_for_its_authors =
        loop->in_library && (verdict->bound == LIMIT_THROUGHPUT || verdict->bound == LIMIT_UNKNOWN);
    if (verdict->lead == loop && !is_for_its_authors && section->notes->len < PAGE_VERDICTS)
        sheet_add_note(section, "%s: %s", loop->id, sentence);
}

static void add_leading_limit(struct report *report, struct page *page, double all_s)
{
    const struct memory *memory = report_memory(report);
    double times_s[LIMIT_COUNT] = {0};
    FOR_EACH_IN (memory->loops, const struct program_loop, loop) {
        const struct verdict *verdict = loop->in_library ? NULL : verdict_of(report, loop);
        if (verdict && verdict->lead == loop && verdict->bound != LIMIT_IO)
            times_s[verdict->bound] += verdict->time_s * (1 - verdict->shares[LIMIT_IO]);
    }
    enum limit leading = LIMIT_THROUGHPUT;
    for (enum limit limit = leading; limit < LIMIT_COUNT; limit++)
        leading = times_s[limit] > times_s[leading] ? limit : leading;
    double share = share_or_zero(times_s[leading], all_s);
    /* The sentence on libraries says which. */
    if (share >= LEADING_LIMIT_SHARE && leading != LIMIT_CALLS)
        page_add_verdict(page, LIMIT_WEIGHT * share,
                         "%s of the computing time is in code that is bound by %s.",
                         READABLE(share, UNIT_RATIO), limit_phrase(leading));
}

static void add_to_page(struct report *report, struct page *page)
{
    const struct memory *memory = report_memory(report);
    if (report_facts(report)->is_too_short || time_split_is_all_io(report_time_split(report)))
        return;
    const struct cache_target *leading = report_leading_cache(report);
    g_autofree char *title = memory->no_traffic
                                 ? g_strdup("Hottest loops")
                                 : g_strdup_printf("Hottest loops, with their fetches into %s",
                                                   leading->level ? leading->name : "the target");
    struct sheet *section = NULL;
    double all_s = memory->work.time_s;
    FOR_EACH_IN (memory->loops, struct program_loop, loop)
        all_s -= side_times_of(report, loop->code).own_io_s;
    FOR_EACH_IN (memory->loops, struct program_loop, loop) {
        /* Beside much I/O, a large share of the computing may still be nothing. */
        if (!loop->is_loop || (section && section->rows->len == PAGE_LOOPS) ||
            below_or_unknown(share_of(computing_s(report, loop), memory->work.time_s), NOTABLE_TIME_SHARE))
            continue;
        if (!section)
            section = page_add_section(page, ORDER_LOOPS, title, columns, "loops");
        add_loop(report, section, loop, computing_s(report, loop) / all_s);
    }
    if (all_s >= LEADING_LIMIT_SHARE * memory->work.time_s)
        add_leading_limit(report, page, all_s);
}

static const struct overview_part part = {.order = ORDER_LOOPS, .add_to_page = add_to_page};
REGISTER_OVERVIEW(part);
