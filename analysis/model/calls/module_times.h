/* CPU time by file and by library, with the calls that lead there. It adds up to that of the call tree. */
#pragma once

#include "analysis/model/calls/call_tree.h"
#include "analysis/model/calls/library_entries.h"

/* The time that came by one call of the program and one function of a library. */
struct entry_time {
    const struct library *library;
    struct library_entry entry;
    struct call_figures self;
};

/* Of a file, or of all files of a library. */
struct module_time {
    const struct library *library;
    const struct modules_row *module; /* NULL for a whole library */
    struct call_figures self;
    struct call_figures total; /* with all that it calls */
    double computing_s;        /* the part of its own time that is USE_COMPUTE */
    GPtrArray *entries;        /* struct entry_time, heaviest first */
};

struct module_times {
    GPtrArray *modules, *libraries; /* struct module_time, most self time first */
    GPtrArray *stand_ins;           /* the tree's struct call_function that have time but no file */
    struct call_figures unlisted;   /* in files that the profile does not list */
    GHashTable *sums, *entries;     /* own the items */
};

/* `tree` is that of `selection`, and must outlive the result. */
struct module_times *module_times_create(struct report *report, const struct call_tree *tree,
                                         struct call_selection selection);
void module_times_destroy(struct module_times *times);

/* Those of the chosen run, rank and thread. The report owns them. */
const struct module_times *report_module_times(struct report *report);

/* The heaviest entry from the program's function that causes most of its time; without any caller, the
 * heaviest of all. `self` is the time of all entries from that function. */
struct entry_time module_top_caller(const struct run *run, const struct module_time *module);

/* The function by which most of its time entered, with all that time; there may be no name for it. */
struct entry_time module_top_function(const struct module_time *module);
