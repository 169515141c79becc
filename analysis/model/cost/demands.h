/* What a piece of code asks of the machine, and the time that each of its limits would take alone. A fix is a
 * change to these demands. */
#pragma once

#include "analysis/model/cost/core_work.h"

/* Where the lines come from that a cache lacks. */
enum line_source {
    FROM_L2,
    FROM_L3,
    FROM_MEMORY,
    LINE_SOURCES
};

/* The caches that lines are counted into, nearest first. Memory lies behind the last. */
struct cost_levels {
    struct cache_target targets[MAX_TARGET_LEVELS]; /* fully associative */
    unsigned ways[MAX_TARGET_LEVELS];               /* for conflicts; 0 if they cannot be told */
    size_t count;
};

/* The machine's, or with `heeds_choice` only the cache that the user named, if any. */
struct cost_levels cost_levels_of(struct report *report, bool heeds_choice);

enum line_source cost_levels_source(const struct cost_levels *levels, size_t level);

enum miss_kind {
    MISS_STRIDED,   /* regular, but beyond the prefetcher */
    MISS_SCATTERED, /* in no order; they overlap as far as the core looks ahead */
    MISS_CHASED,    /* each needs the one before */
    MISS_SPARSE,    /* a stream that skips lines, whose neighbours hardware fetches in vain */
    MISS_KINDS
};

/* The lines that move for each one of MISS_SPARSE. */
#define SPARSE_LINES 2

struct line_demands {
    double fetches, writebacks;
    double misses[MISS_KINDS]; /* parts of the fetches */
};

/* All members are doubles that add up. */
struct demands {
    struct core_times core;
    double instructions;
    struct line_demands lines[MAX_TARGET_LEVELS];
    double tlb_ns, conflict_ns, sharing_ns;
    double aliasing_ns;  /* if streams at one offset in their pages do harm, which depends on the processor */
    double subnormal_ns; /* at most */
};

/* sum += factor * part */
void demands_add(struct demands *sum, const struct demands *part, double factor);

/* What one group adds to them beside its lines. */
struct group_delays {
    double tlb_ns, conflict_ns, aliasing_ns, sharing_ns;
    double conflicts; /* the fetches behind conflict_ns */
};

struct group_delays demands_group_delays(struct report *report, const struct access_group *group,
                                         const struct cost_levels *levels);

enum miss_kind demands_miss_kind(struct report *report, const struct access_group *group);

/* Whether the lines mostly go back and forth, rather than one way. */
bool sharing_is_contended(const struct sharing_pair *pair);

/* The fetches that are of that kind. */
double demands_misses(const struct access_group *group, const struct traffic *traffic);

/* The time for each of a pair's transfers; 0 if the writer's caches had lost the lines, which then come from
 * memory like any other. */
double demands_transfer_ns(const struct sharing_pair *pair, const struct cost_levels *levels,
                           const struct prices *prices);

void demands_add_core(struct demands *sum, struct report *report, const struct program_loop *loop,
                      double share);
void demands_add_group(struct demands *sum, struct report *report, const struct access_group *group,
                       const struct cost_levels *levels);

enum term {
    TERM_THROUGHPUT,
    TERM_DIVIDES,
    TERM_CHAIN,
    TERM_STREAMS,                              /* one for each enum line_source */
    TERM_MISSES = TERM_STREAMS + LINE_SOURCES, /* likewise */
    TERM_TLB = TERM_MISSES + LINE_SOURCES,
    TERM_CONFLICTS,
    TERM_ALIASING,
    TERM_CHASES, /* from here on, nothing overlaps with them */
    TERM_SHARING,
    TERM_SUBNORMALS,
    TERM_BRANCHES,
    TERM_COUNT
};

struct terms {
    double ns[TERM_COUNT];
};

struct terms demands_terms(const struct demands *demands, const struct cost_levels *levels,
                           const struct prices *prices);

/* The time that they take together. If `parts` is not NULL, it gets each one's part of that. */
double terms_total_ns(const struct terms *terms, struct terms *parts);
