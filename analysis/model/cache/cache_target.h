/* The cache that figures are computed for, and the levels of the measured machine. */
#pragma once

#include "analysis/model/run/option_group.h"

#define MAX_TARGET_LEVELS 5

/* A copy with other fields is a valid target: every figure is computed on demand. */
struct cache_target {
    char name[16];      /* "L2", or "cache" for --cache */
    unsigned level;     /* from 1; 0 if it is not one of a machine's */
    double total_bytes; /* of the whole cache */
    double sharers;     /* threads that compete for it; at least 1 */
    double bytes;       /* one thread's part; data that threads read in common makes it go further */
    unsigned line_bytes;
    unsigned ways;          /* from --ways; 0 for fully associative, as without it */
    unsigned hardware_ways; /* of the machine's cache; 0 if unknown. The model ignores it. */
};

struct cache_targets {
    struct cache_target chosen; /* by the options; without any, the last level */
    bool is_explicit;           /* --level or --cache was given */
    /* The machine's, nearest first, with --line, --ways and --sharers applied. Never empty: without a
     * topology they are those of a common server, and `is_assumed` is set. */
    struct cache_target levels[MAX_TARGET_LEVELS];
    size_t level_count;
    bool is_assumed;
};

const struct cache_targets *report_cache_targets(struct report *report);

/* The report with one of its `levels` chosen, unless the user chose a cache. Unlike --level, this changes
 * only what views show: the models, and with them the list of issues, are shared with `report`. */
struct report *report_focused_on(struct report *report, const struct cache_target *level);

/* Refuses a --level that the machine lacks, which only the profile can tell. */
bool report_check_cache_level(struct report *report, GError **error);

/* A private, fully associative cache with lines of 64 bytes: what was measured. */
struct cache_target cache_target_plain(double bytes);

/* `target` with each thread's part set to `bytes`. */
struct cache_target cache_target_resized(const struct cache_target *target, double bytes);

/* Whether its figures rest on more than the measured curve. */
bool cache_target_is_modelled(const struct cache_target *target);

/* "L3 of 32 MiB shared by 2 threads". Free it with g_free. */
char *cache_target_describe(const struct cache_target *target);

extern const struct option_group cache_target_options;
