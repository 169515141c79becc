/* The arcs from callers to callees, and for people each hot function between its parents and its children. */
#include "analysis/views/frame/call_rows.h"

/* The listing has the functions and arcs down to these shares of all time. */
#define LISTED_FUNCTION_SHARE 0.02
#define LISTED_ARC_SHARE 0.002
#define LISTED_FUNCTIONS 20

static const struct sheet_column columns[] = {
    {"caller", "Caller", UNIT_FUNCTION, SHOW_ALWAYS, "The function that made the calls."},
    {"callee", "Callee", UNIT_FUNCTION, SHOW_ALWAYS, "The function that it called."},
    {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS,
     "CPU time in the callee and below it, measured during these calls; recursion counts once."},
    SHARE_COLUMN("share"),
    CALLS_COLUMN,
    {"wait_s", "Blocked", UNIT_SECONDS, SHOW_IF_ROOM, "Time blocked during these calls."},
    BASIS_COLUMN,
    CALLS_BASIS_COLUMN,
    {0}};

static const struct sheet_column family_columns[] = {
    {"role", "Role", UNIT_TEXT, SHOW_ALWAYS, "Its relation to the function that heads the group."},
    FUNCTION_COLUMN,
    {"time_s", "Time", UNIT_SECONDS, SHOW_ALWAYS,
     "The function's total CPU time, or the part of it on this arc."},
    {"part", "Part", UNIT_RATIO, SHOW_USUALLY, "That time as a part of the function's total."},
    SELF_COLUMN,
    CALLS_COLUMN,
    {0}};

static void add_rows(const struct call_rows *rows)
{
    FOR_EACH_IN (rows->tree->arcs, const struct call_arc, arc) {
        struct sheet_row *row = call_rows_add(rows);
        row_set_text(row, "caller", arc->caller->place.function);
        row_set_text(row, "callee", arc->callee->place.function);
        row_set(row, "time_s", arc->total.cpu_s);
        row_set(row, "share", call_tree_share(rows->tree, &arc->total));
        row_set(row, "wait_s", arc->total.wait_s);
        row_set_basis(row, call_figures_basis(rows->report, &arc->total));
        call_rows_set_calls(rows, row, arc->calls);
    }
}

static struct sheet_row *add_member(struct sheet *sheet, const char *role,
                                    const struct call_function *function, double time_s, double calls)
{
    struct sheet_row *row = sheet_add_row(sheet);
    row_set_text(row, "role", role);
    row_set_place(row, &function->place);
    row_set(row, "time_s", time_s);
    row_set(row, "calls", calls);
    return row;
}

static void add_relatives(struct sheet *sheet, const struct call_tree *tree,
                          const struct call_function *function, const GPtrArray *arcs)
{
    bool are_callers = arcs == function->callers;
    FOR_EACH_IN (arcs, const struct call_arc, arc) {
        if (call_tree_share(tree, &arc->total) < LISTED_ARC_SHARE)
            break;
        struct sheet_row *row =
            add_member(sheet, are_callers ? "called by" : "calls", are_callers ? arc->caller : arc->callee,
                       arc->total.cpu_s, arc->calls.calls);
        row_set(row, "part", arc->total.cpu_s / function->total.cpu_s);
        row->depth = 1;
    }
}

/* Those with most time of their own come first, so a long chain of mere passers-on cannot fill the list. */
static void add_families(struct sheet *sheet, const struct call_tree *tree)
{
    sheet->shows_all_rows = true;
    for (size_t i = 0, listed = 0; i < tree->functions->len && listed < LISTED_FUNCTIONS; i++) {
        const struct call_function *function = tree->functions->pdata[i];
        bool is_of_interest = function->self.cpu_s > 0 ||
                              (function->place.module_kind == MODULE_PROGRAM && function->callers->len > 0);
        if (!is_of_interest || call_tree_share(tree, &function->total) < LISTED_FUNCTION_SHARE)
            continue;
        row_set(add_member(sheet, "function", function, function->total.cpu_s, function->calls.calls),
                "self_s", function->self.cpu_s);
        add_relatives(sheet, tree, function, function->callers);
        add_relatives(sheet, tree, function, function->callees);
        listed++;
    }
}

static bool fill(struct report *report, struct sheet *sheet, GError **error G_GNUC_UNUSED)
{
    if (call_rows_fill(report, sheet, add_rows) && report_call_tree(report)->root->total.cpu_s > 0)
        add_families(sheet_add_part(sheet, "Hot functions with their callers and callees", family_columns),
                     report_call_tree(report));
    return true;
}

static const struct view callgraph_view = {
    .name = "callgraph",
    .title = "Call graph",
    .purpose = "who calls whom, and the time along each arc",
    .chapter = CHAPTER_TIME,
    .place = 20,
    .columns = columns,
    .splits = SPLIT_RANK | SPLIT_THREAD,
    .fill = fill,
};
REGISTER_VIEW(callgraph_view);
