/* Two runs side by side: the whole, and each function and loop. */
#pragma once

#include "analysis/model/cache/memory_model.h"

enum comparison_side {
    BEFORE,
    AFTER,
    SIDES
};

/* The run of --baseline and that of --run. Without --run, AFTER is the latest; without --baseline, BEFORE is
 * the last earlier one with another label, or else the one just before. False with an error if --baseline
 * names no other run. With one run in the input, runs[BEFORE] is NULL. */
bool comparison_choose(struct report *report, struct report *runs[SIDES], GError **error);

/* The times to judge by: the median of each run and its repeats, unless one repeats the other. */
struct compared_times {
    double elapsed_s[SIDES];
    double untraced_s[SIDES]; /* see run_untraced_s() */
};

struct compared_times comparison_times(struct report *report, struct report *const runs[SIDES]);

struct compared_side {
    bool is_present;
    double time_s, samples;
    bool has_traffic;
    struct traffic traffic;
};

/* A function with all its loops, or one loop without its inner ones. */
struct compared_code {
    char *function;
    const struct program_loop *loop; /* that of AFTER if it has one; NULL for a function */
    struct compared_side sides[SIDES];
};

/* struct compared_code, the largest change in time first. Both runs' traffic is for `target`. */
GPtrArray *comparison_list_code(struct report *const runs[SIDES], const struct cache_target *target);
