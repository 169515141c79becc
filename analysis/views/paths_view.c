/* The calling-context tree, and its flame graph. */
#include "analysis/views/frame/call_rows.h"

/* People see the paths down to these shares; CSV and JSON have all. */
#define LISTED_PATH_SHARE 0.01
#define DRAWN_SHARE 0.001

static const struct sheet_column columns[] = {
    {"path", "Path", UNIT_TEXT, SHOW_NEVER, "The functions from the thread's start inwards."},
    FUNCTION_COLUMN,
    MODULE_COLUMN,
    TOTAL_COLUMN,
    SHARE_COLUMN("total_share"),
    SELF_COLUMN,
    CALLS_COLUMN,
    WAIT_COLUMNS(SHOW_NEVER, SHOW_USUALLY),
    BASIS_COLUMN,
    CALLS_BASIS_COLUMN,
    {"self_basis", "Basis of self", UNIT_TEXT, SHOW_NEVER,
     "How far self_s can be trusted; basis is that of total_s."},
    {0}};

/* How many of the node's ancestors people see. */
static int shown_depth(const struct call_node *node)
{
    int depth = (int)node->depth - 1;
    for (const struct call_node *above = node->parent; above->function; above = above->parent)
        depth -= call_node_is_startup(above);
    return depth;
}

static bool is_large(const struct call_tree *tree, const struct call_node *node)
{
    return call_tree_share(tree, &node->total) >= LISTED_PATH_SHARE ||
           call_figures_weight(&node->total) >= LISTED_PATH_SHARE * call_figures_weight(&tree->root->total);
}

static bool is_program(const struct call_node *node)
{
    return node->function && node->function->place.module_kind == MODULE_PROGRAM;
}

static bool leads_to_program(const struct call_tree *tree, const struct call_node *node)
{
    for (size_t i = 0; !is_program(node) && node->children && i < node->children->len; i++)
        if (is_large(tree, node->children->pdata[i]) && leads_to_program(tree, node->children->pdata[i]))
            return true;
    return is_program(node);
}

/* People see the call into MPI or a system library, but what goes on inside only if it calls back. */
static bool is_listed(const struct call_tree *tree, const struct call_node *node)
{
    return is_large(tree, node) && !call_node_is_startup(node) &&
           (shown_depth(node) == 0 || is_program(node->parent) || leads_to_program(tree, node));
}

static void add_rows(const struct call_rows *rows)
{
    FOR_EACH_IN (rows->tree->nodes, const struct call_node, node) {
        g_autofree char *path = call_node_path(node, " > ");
        struct sheet_row *row = call_rows_add(rows);
        row->depth = shown_depth(node);
        row->is_minor = !is_listed(rows->tree, node);
        row_set_text(row, "path", path);
        row_set_place(row, &node->function->place);
        row_set(row, "total_share", call_tree_share(rows->tree, &node->total));
        call_rows_set_figures(rows, row, &node->self, &node->total);
        if (node->self.cpu_s > 0)
            row_set_text(row, "self_basis", basis_name(call_figures_basis(rows->report, &node->self)));
        call_rows_set_calls(rows, row, call_node_calls(node));
    }
}

static enum flame_owner owner_of(const struct call_function *function)
{
    enum module_kind kind = function->place.module_kind;
    if (kind == MODULE_MPI || kind == MODULE_OPENMP)
        return FLAME_RUNTIME;
    return kind == MODULE_PROGRAM && !function->is_stand_in ? FLAME_PROGRAM : FLAME_LIBRARY;
}

static void add_flames(struct sheet *sheet, const struct call_tree *tree)
{
    struct chart *chart = sheet_add_chart(sheet, CHART_FLAME, "CPU time by call path");
    chart->y = (struct chart_axis){.title = "CPU time", .unit = UNIT_SECONDS};
    struct chart_series *series = chart_add_series(chart, "CPU time", SERIES_LINE);
    series_add(series, 0, tree->root->total.cpu_s, "all threads");
    FOR_EACH_IN (tree->nodes, const struct call_node, node)
        if (call_tree_share(tree, &node->total) >= DRAWN_SHARE && !call_node_is_startup(node))
            series_add(series, shown_depth(node) + 1, node->total.cpu_s, node->function->place.function)->z =
                owner_of(node->function);
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    sheet->shows_all_rows = true;
    if (!call_rows_fill(report, sheet, add_rows))
        return true;
    sheet_add_lead(sheet,
                   "Each function stands under its caller, down to %s of the time. The insides of MPI and of "
                   "system libraries are left to CSV and the flame graph.",
                   READABLE(LISTED_PATH_SHARE, UNIT_RATIO));
    if (report_call_tree(report)->root->total.cpu_s > 0)
        add_flames(sheet, report_call_tree(report));
    return true;
}

static const struct view paths_view = {
    .name = "paths",
    .title = "Call paths",
    .purpose = "time and waits on each call path, as a tree",
    .chapter = CHAPTER_TIME,
    .place = 30,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_THREAD,
    .fill = fill,
};
REGISTER_VIEW(paths_view);
