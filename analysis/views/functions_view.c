/* The flat profile, and what the default page says of waits. */
#include "analysis/base/numbers.h"
#include "analysis/model/calls/library_functions.h"
#include "analysis/model/run/facts.h"
#include "analysis/model/split/time_split.h"
#include "analysis/views/frame/call_rows.h"
#include "analysis/views/frame/overview.h"

/* The page names a wait that takes more than this share of the time. */
#define DOMINANT_WAIT_SHARE 0.2

/* Waits are worth listing from this share of all time, on and off the CPU. */
#define NOTABLE_WAIT_SHARE 0.02
#define LISTED_WAITS 8

static const struct sheet_column columns[] = {
    FUNCTION_COLUMN,
    MODULE_COLUMN,
    SELF_COLUMN,
    SHARE_COLUMN("self_share"),
    TOTAL_COLUMN,
    CALLS_COLUMN,
    WAIT_COLUMNS(SHOW_USUALLY, SHOW_NEVER),
    BASIS_COLUMN,
    CALLS_BASIS_COLUMN,
    {"total_basis", "Basis of total", UNIT_TEXT, SHOW_NEVER,
     "How far total_s can be trusted; basis is that of self_s too."},
    KERNEL_COLUMN,
    {0}};

static void add_traced_row(const struct call_rows *rows)
{
    struct sheet_row *row = call_rows_add_traced(rows, "function");
    if (!row)
        return;
    g_autofree char *basis = g_strdup(row_text(row, "basis"));
    struct call_figures traced = {.cpu_s = row_number(row, "self_s")};
    call_rows_set_figures(rows, row, &traced, &traced);
    call_rows_set_calls(rows, row, (struct call_count){.calls = NAN});
    row_set_text(row, "basis", basis);
    row_set_text(row, "total_basis", basis);
}

static void add_rows(const struct call_rows *rows)
{
    FOR_EACH_IN (rows->tree->functions, const struct call_function, function) {
        struct sheet_row *row = call_rows_add(rows);
        row_set_place(row, &function->place);
        row_set(row, "self_share", call_tree_share(rows->tree, &function->self));
        call_rows_set_figures(rows, row, &function->self, &function->total);
        row_set_text(row, "total_basis", basis_name(call_figures_basis(rows->report, &function->total)));
        if (function->self.cpu_s > 0)
            row_set_basis(row, call_figures_basis(rows->report, &function->self));
        call_rows_set_calls(rows, row, function->calls);
        row->is_minor =
            call_figures_weight(&function->self) == 0 && function->place.module_kind != MODULE_PROGRAM;
    }
    add_traced_row(rows);
}

static const struct sheet_column wait_columns[] = {
    {"call", "Blocked in", UNIT_FUNCTION, SHOW_ALWAYS, "The function in which threads were off the CPU."},
    {"caller", "Called from", UNIT_FUNCTION, SHOW_ALWAYS,
     "The nearest function of the program on that path."},
    {"wait_s", "Time", UNIT_SECONDS, SHOW_ALWAYS, "Summed over ranks and threads."},
    {"voluntary_switches", "Switches", UNIT_COUNT, SHOW_USUALLY,
     "Times that a thread gave up the CPU there."},
    {0}};

static int compare_waits(const void *left, const void *right)
{
    const struct call_node *a = left, *b = right;
    return compare_falling(a->self.wait_s, b->self.wait_s);
}

static const char *calling_function(const struct call_node *node)
{
    for (node = node->parent; node->function; node = node->parent)
        if (node->function->place.module_kind == MODULE_PROGRAM)
            return node->function->place.function;
    return NULL;
}

/* The paths with notable waits, longest first. A library's own threads sleep for most of a run. */
static GPtrArray *list_waits(const struct call_tree *tree)
{
    GPtrArray *waits = g_ptr_array_new();
    FOR_EACH_IN (tree->nodes, struct call_node, node) {
        bool is_program = node->depth == 1 || calling_function(node);
        if (is_program && node->self.wait_s >= NOTABLE_WAIT_SHARE * call_figures_weight(&tree->root->total))
            g_ptr_array_add(waits, node);
    }
    sort_items(waits, compare_waits);
    return waits;
}

static void add_waits(const struct report *report, struct sheet *sheet, const GPtrArray *waits)
{
    for (size_t i = 0; i < waits->len && i < LISTED_WAITS; i++) {
        const struct call_node *node = waits->pdata[i];
        struct sheet_row *row = sheet_add_row(sheet);
        row_set_text(row, "call", node->function->place.function);
        row_set_text(row, "caller", calling_function(node));
        row_set(row, "wait_s", node->self.wait_s);
        row_set(row, "voluntary_switches", report->whole ? NAN : node->self.voluntary_switches);
    }
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    if (!call_rows_fill(report, sheet, add_rows))
        return true;
    const struct call_tree *tree = report_call_tree(report);
    const struct call_figures *all = &tree->root->total;
    sheet_add_lead(sheet, "Threads ran for %s, were blocked for %s and waited for a CPU for %s.",
                   READABLE(all->cpu_s, UNIT_SECONDS), READABLE(all->wait_s, UNIT_SECONDS),
                   READABLE(all->preempted_s, UNIT_SECONDS));
    g_autoptr(GPtrArray) waits = list_waits(tree);
    if (waits->len > 0)
        add_waits(report, sheet_add_part(sheet, "Longest waits", wait_columns), waits);
    return true;
}

static const struct view functions_view = {
    .name = "functions",
    .title = "Functions",
    .purpose = "time, calls and waits of each function",
    .chapter = CHAPTER_TIME,
    .place = 10,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_THREAD,
    .is_limitable = true,
    .fill = fill,
};
REGISTER_VIEW(functions_view);

/* Idle workers and service threads block all the time, so only a wait in a named call that leaves the cores
 * unused is news. */
static void add_wait_verdict(struct report *report, struct page *page)
{
    const struct call_tree *tree = report_call_tree(report);
    const struct run_facts *facts = report_facts(report);
    g_autoptr(GPtrArray) waits = list_waits(tree);
    double available_s = facts->recorded_s * (double)facts->cores;
    FOR_EACH_IN (waits, const struct call_node, node) {
        double share = MIN(node->self.wait_s, available_s - tree->root->total.cpu_s) / available_s;
        if (!calling_function(node) || node->function->is_stand_in ||
            node->function->place.module_kind != MODULE_LIBRARY ||
            g_str_has_suffix(node->function->place.function, "pthread_join"))
            continue;
        /* The verdict on I/O has said it. */
        bool is_io = library_function_at(report, node->function->place.function_id)->io &&
                     report_time_split(report)->shares[PART_IO] >= DOMINANT_WAIT_SHARE;
        if (share >= DOMINANT_WAIT_SHARE && !is_io)
            page_add_verdict(page, share,
                             "Threads are blocked in %s for %s; --view functions lists the waits.",
                             node->function->place.function, READABLE(node->self.wait_s, UNIT_SECONDS));
        return;
    }
}

static void add_metrics(struct report *report, struct sheet *summary)
{
    static const struct metric complete = {"complete_paths", "Complete call paths", UNIT_RATIO,
                                           "The share of samples whose callers are all known."};
    const struct call_tree *tree = report_call_tree(report);
    double samples = tree->root->total.samples;
    if (samples > 0)
        overview_add_metric(summary, &complete, 1 - tree->incomplete_samples / samples,
                            basis_of_samples(samples));
}

static const struct overview_part functions_part = {ORDER_FUNCTIONS, add_metrics, add_wait_verdict};
REGISTER_LIMITABLE_OVERVIEW(functions_part);
