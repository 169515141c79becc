/* Each function's own CPU time, under a name that holds across builds. Of the whole run, whatever --rank and
 * --thread say. */
#pragma once

#include "analysis/model/run/names.h"

struct function_time {
    char *name; /* function_stable_name() */
    double samples, cpu_s;
    double work_s;    /* the part of that outside MPI and the OpenMP runtime */
    double longest_s; /* the most work of one thread; in a folded run, as a mean over the ranks */
    double main_s;    /* the part of the work that main threads did */
};

struct function_times {
    GPtrArray *list; /* most CPU time first */
    GHashTable *by_name;
};

const struct function_times *report_function_times(struct report *report);

/* How many times faster the whole run would be if the function took no time; NAN if that cannot be told. */
double function_speedup_limit(struct report *report, const struct function_time *function);

/* The name without the suffixes of the compiler's clones, such as ".constprop.0". Free it with g_free. */
char *function_stable_name(const char *name);
