/* The hot functions of the default page. Time in MPI and in the OpenMP runtime has a section of its own, and
 * a library's polling loops would crowd out the program, so only computing counts here. */
#include "analysis/base/numbers.h"
#include "analysis/model/calls/call_tree.h"
#include "analysis/model/calls/time_basis.h"
#include "analysis/model/run/facts.h"
#include "analysis/views/frame/overview.h"

/* The page lists functions down to the first share, and its verdict names one that has the second. */
#define HOT_FUNCTION_SHARE 0.01
#define DOMINANT_FUNCTION_SHARE 0.2
/* Where the time is matters less than what is wrong there, so the verdict gives way to other findings. */
#define PLACE_WEIGHT 0.01

static const struct sheet_column columns[] = {
    FUNCTION_COLUMN,
    {"file", "Source", UNIT_FILE, SHOW_IF_ROOM, "The file that defines it."},
    {"line", "Line", UNIT_INTEGER, SHOW_IF_ROOM, "The line in that file."},
    MODULE_COLUMN,
    {"self_s", "Time", UNIT_SECONDS, SHOW_ALWAYS,
     "CPU time in its own code and in the kernel on its behalf."},
    {"share", "Share", UNIT_RATIO, SHOW_ALWAYS,
     "That as a part of the time outside MPI and the OpenMP runtime."},
    BASIS_COLUMN,
    {0}};

struct hot_function {
    const struct call_function *function;
    double time_s, samples;
};

static int hottest_first(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    return a->time_s != b->time_s ? compare_falling(a->time_s, b->time_s)
                                  : g_strcmp0(a->function->place.function, b->function->place.function);
}

/* struct hot_function, which the table owns, by struct call_function. */
static GHashTable *sum_work(struct report *report)
{
    const struct call_tree *tree = report_call_tree(report);
    GHashTable *sums = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    FOR_EACH_ROW (report->run, samples, sample) {
        const struct call_function *function = call_tree_function_at(tree, sample->code);
        if (!function || sample->activity != ACTIVITY_WORK ||
            !report_keeps(report, sample->rank, sample->thread))
            continue;
        struct hot_function *hot = g_hash_table_lookup(sums, function);
        if (!hot)
            g_hash_table_insert(sums, (void *)function, hot = g_new0(struct hot_function, 1));
        hot->function = function;
        hot->time_s += (double)sample->time_ns / 1e9;
        hot->samples += (double)sample->samples;
    }
    return sums;
}

static void add_verdict(struct report *report, struct page *page, const struct hot_function *hottest)
{
    double share = hottest->time_s / report_facts(report)->work_s;
    if (share < DOMINANT_FUNCTION_SHARE || hottest->function->is_stand_in ||
        report_time_basis(report, hottest->samples) == BASIS_WEAK)
        return;
    g_autofree char *place = place_describe(&hottest->function->place);
    page_add_verdict(page, share * PLACE_WEIGHT, "%s of the computing time is in %s.",
                     READABLE(share, UNIT_RATIO), place);
}

static void add_to_page(struct report *report, struct page *page)
{
    const struct run_facts *facts = report_facts(report);
    g_autoptr(GHashTable) sums = sum_work(report);
    g_autoptr(GList) list = g_list_sort(g_hash_table_get_values(sums), hottest_first);
    if (!list || facts->is_too_short || none_or_unknown(facts->work_s))
        return;
    struct sheet *section =
        page_add_section(page, ORDER_FUNCTIONS, "Hottest functions", columns, "functions");
    for (const GList *item = list; item; item = item->next) {
        const struct hot_function *hot = item->data;
        if (item != list && hot->time_s < HOT_FUNCTION_SHARE * facts->work_s)
            break;
        struct sheet_row *row = sheet_add_row(section);
        row_set_place(row, &hot->function->place);
        row_set(row, "self_s", hot->time_s);
        row_set(row, "share", hot->time_s / facts->work_s);
        row_set_basis(row, report_time_basis(report, hot->samples));
    }
    add_verdict(report, page, list->data);
}

static const struct overview_part part = {.order = ORDER_FUNCTIONS, .add_to_page = add_to_page};
REGISTER_OVERVIEW(part);
