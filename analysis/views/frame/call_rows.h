/* What the views functions, callgraph, paths and modules share. */
#pragma once

#include "analysis/model/calls/call_tree.h"
#include "analysis/views/frame/view.h"

// clang-format off
#define CALLS_COLUMN {"calls", "Calls", UNIT_COUNT, SHOW_USUALLY, "Exact with SPOT_MODE=count, estimated in the default mode."}
#define CALLS_BASIS_COLUMN {"calls_basis", "Basis of calls", UNIT_TEXT, SHOW_NEVER, "How far the number of calls can be trusted."}
#define SELF_COLUMN {"self_s", "Self", UNIT_SECONDS, SHOW_ALWAYS, "CPU time in its own code and in the kernel on its behalf."}
#define TOTAL_COLUMN {"total_s", "Total", UNIT_SECONDS, SHOW_ALWAYS, "CPU time in it and in all that it calls; recursion counts once."}
#define SHARE_COLUMN(name) {name, "Share", UNIT_RATIO, SHOW_USUALLY, "That time as a part of all CPU time."}
#define WAIT_COLUMNS(show_own, show_total) \
    {"wait_s", "Blocked", UNIT_SECONDS, show_own, "Time asleep, or waiting for a lock or a device, in the function itself."}, \
    {"preempted_s", "Preempted", UNIT_SECONDS, SHOW_IF_ROOM, "Time ready to run while something else had the CPU."}, \
    {"voluntary_switches", "Voluntary switches", UNIT_COUNT, SHOW_NEVER, "Times that it gave up the CPU."}, \
    {"involuntary_switches", "Involuntary switches", UNIT_COUNT, SHOW_NEVER, "Times that the CPU was taken from it."}, \
    {"energy_j", "Energy", UNIT_JOULES, SHOW_IF_ROOM, "Its apportioned share of the nodes' energy."}, \
    {"total_wait_s", "Total blocked", UNIT_SECONDS, show_total, "Time blocked in it and in all that it calls."}
// clang-format on

/* The rows of one tree. */
struct call_rows {
    struct report *report;
    struct sheet *sheet;
    const struct call_tree *tree;
    struct call_selection selection;
    bool counts_are_exact;
    double counted_share; /* of the run, for estimated counts */
};

/* Fills a view by calling `add_rows` for the report's tree, or with --by for each rank's or thread's. Adds
 * the columns and notes that go with that. False if there was nothing to show. */
bool call_rows_fill(struct report *report, struct sheet *sheet,
                    void (*add_rows)(const struct call_rows *rows));

/* A new row, with its rank and thread if the view is split. */
struct sheet_row *call_rows_add(const struct call_rows *rows);

/* The row "(trace windows)", with self_s and its basis; NULL if there were none. With it the column self_s
 * adds up to the CPU time that the kernel charged. It has no share, as the program would not have taken that
 * time without spot. */
struct sheet_row *call_rows_add_traced(const struct call_rows *rows, const char *name_column);

/* Sets calls and calls_basis. */
void call_rows_set_calls(const struct call_rows *rows, struct sheet_row *row, struct call_count count);

/* Sets self_s, total_s, the wait columns and the basis. */
void call_rows_set_figures(const struct call_rows *rows, struct sheet_row *row,
                           const struct call_figures *self, const struct call_figures *total);

enum basis call_figures_basis(struct report *report, const struct call_figures *figures);

/* The part of the tree's CPU time that `figures` have; NAN if it has none. */
double call_tree_share(const struct call_tree *tree, const struct call_figures *figures);
