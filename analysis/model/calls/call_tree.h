/* Where the time went, by call path, by function, and along each arc from a caller to a callee.
 * Every time is what was measured on that path or arc: none is divided up by call counts. */
#pragma once

#include "analysis/model/run/names.h"

struct call_figures {
    double samples, cpu_s, energy_j;
    double wait_s, preempted_s, voluntary_switches, involuntary_switches;
};

struct call_count {
    double calls; /* NAN if none was counted */
    double error; /* the standard error of an estimate */
};

/* A function, or a stand-in with a name in brackets, such as "(unknown calls)" or "(unattributed)". */
struct call_function {
    struct named_place place;
    bool is_stand_in;
    struct call_figures self;
    struct call_figures total; /* with its callees; recursion counts once */
    struct call_count calls;
    GPtrArray *callers; /* struct call_arc, heaviest first */
    GPtrArray *callees;
    unsigned active; /* while the tree is built */
};

struct call_arc {
    struct call_function *caller, *callee;
    uint64_t site;             /* the call instruction if the tree is by_site, else 0 */
    struct call_figures total; /* in the callee and below, when it was called along this arc */
    struct call_count calls;
    unsigned active;
};

struct call_node {
    struct call_node *parent;       /* NULL for the root */
    struct call_function *function; /* NULL for the root, which stands for the whole run */
    uint64_t site;
    struct call_arc *arc; /* NULL for the root and its children */
    unsigned depth;       /* 0 for the root */
    struct call_figures self, total;
    GPtrArray *children; /* heaviest first; NULL if there are none */
};

struct call_tree {
    struct call_node *root;
    GPtrArray *nodes;     /* all but the root, each followed by its descendants */
    GPtrArray *functions; /* most self time first */
    GPtrArray *arcs;      /* heaviest first */
    bool has_energy;
    double incomplete_samples; /* those with unknown calls on their path */
    struct tree_builder *builder;
};

struct call_selection {
    uint64_t rank, thread; /* or EVERY_ID */
    bool by_site;          /* keeps calls from different instructions of one function apart */
};

/* The tree of the chosen run, rank and thread. The report owns it. */
const struct call_tree *report_call_tree(struct report *report);

struct call_tree *call_tree_create(const struct run *run, struct call_selection selection);
void call_tree_destroy(struct call_tree *tree);

/* The function that holds an instruction of one of the tree's samples or waits; else NULL. */
const struct call_function *call_tree_function_at(const struct call_tree *tree, uint64_t code);

/* CPU time and time off the CPU together. */
double call_figures_weight(const struct call_figures *figures);

/* The functions from the root down to `node`, with `separator` between them. Free it with g_free. */
char *call_node_path(const struct call_node *node, const char *separator);

/* Calls are counted by instruction and not by path, so this is NAN if the node's caller has several paths. */
struct call_count call_node_calls(const struct call_node *node);

/* Whether the node only starts the process or a thread, as _start and start_thread do. */
bool call_node_is_startup(const struct call_node *node);
