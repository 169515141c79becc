/* A cache rule looks at one nest and one cache, blames the flows that fit its definition, and words an issue.
 *
 * Rules run from causes to symptoms, and each sees the nest as the earlier fixes would leave it. So no fetch
 * is saved twice, and a symptom whose cause is named has nothing left to gain. */
#pragma once

#include "analysis/advice/issue.h"
#include "analysis/advice/nest.h"

enum rule_stage {
    STAGE_FALSE_SHARING,
    STAGE_COMMUNICATION,
    STAGE_PREFETCH,
    STAGE_CONFLICT,
    STAGE_NESTING,
    STAGE_TILING_BOTH,
    STAGE_TILING,
    STAGE_EVICTION,
    STAGE_RANDOM,
    STAGE_TLB,
    STAGE_PREFETCHER,
    STAGE_FETCH_LAYOUT,
    STAGE_WRITE_LAYOUT,
    STAGE_BLOCKING,
    STAGE_FUSION,
    STAGE_STREAMING,
    STAGE_WRITEBACK_HOT_SPOT,
    STAGE_FETCH_HOT_SPOT
};

/* The caches of a machine that a rule speaks of. Every rule judges a cache that the user named. */
enum rule_levels {
    AT_EVERY_LEVEL,
    AT_NEAREST_LEVEL,
    AT_OUTER_LEVELS, /* the second level feeds the first fast enough for anything but a bad stride */
    AT_LAST_LEVEL
};

struct finding {
    const struct loop_nests *nests;
    struct loop_nest *nest;
    const struct judged_level *level;
    const struct cache_target *target;
    const char *cache; /* "the L2 of 1 MiB" */

    /* Of the flows blamed so far. */
    GPtrArray *flows;
    struct group_flow *lead; /* the one whose fix gains most */
    struct traffic traffic;  /* as measured */
    double saved_fetches, saved_writebacks;

    /* The chance that the fix can be made, which scales its gain. A rule may lower it from 1. */
    double chance;

    struct finding_state *state;
};

struct cache_rule {
    const struct issue_kind *kind; /* whose `find` is NULL */
    enum rule_stage stage;
    enum rule_levels levels;
    bool judges_libraries; /* its remedy lies with the caller */
    void (*judge)(struct finding *finding);
};

/* Takes an issue kind, and initializers for the other members. */
#define REGISTER_CACHE_RULE(its_kind, ...)                                    \
    static const struct cache_rule rule = {.kind = &(its_kind), __VA_ARGS__}; \
    REGISTER_ISSUE_KIND(its_kind);                                            \
    REGISTER(spot_cache_rules, rule)

/* Runs all cache rules. */
void cache_rules_find(struct report *report, struct issue_list *issues);

/* What a fix does for one flow. */
struct relief {
    double fetches;    /* the share of what is left of them that goes; misses go with them */
    double misses;     /* the share that is hidden, if that is more */
    double writebacks; /* shares likewise */
    double tlb_misses;
    double extra_fetches; /* lines saved that the flow does not count, as those due to conflicts */
    double wait_ns;       /* a cost that only the rule can see, all of which goes */
    double compute_ns;
    bool is_tentative; /* the fix may be impossible, so later rules still see the whole flow */
    bool is_cause;     /* sets has_cause */
    bool reorders;     /* sets is_reordered, and ends the flow's TLB misses */
};

void finding_blame(struct finding *finding, struct group_flow *flow, struct relief relief);

/* The issue, placed at the lead flow and with its figures set. NULL if nothing was blamed. */
struct issue *finding_issue(struct finding *finding);

/* Sets the second side of an issue. */
void finding_set_other(struct issue *issue, const struct program_loop *loop, const struct code_place *place);

/* Moves the issue to the flow at which the fix belongs. */
void finding_move(const struct finding *finding, struct issue *issue, const struct group_flow *flow);

/* Sets the basis of an issue that rests on `samples` events other than fetches. */
void finding_rests_on(const struct finding *finding, struct issue *issue, double samples);

/* These texts live as long as the finding. */

/* "grid" or "the allocation at solver.c:12" */
const char *finding_object(struct finding *finding, const struct data_object *object);

/* "grid and rhs": the objects of the blamed flows. */
const char *finding_objects(struct finding *finding);

/* "solver.c:41", or the function's name without debug information. */
const char *finding_place(struct finding *finding, const struct code_place *place);

/* "the loop at solver.c:40" */
const char *finding_loop(struct finding *finding, const struct program_loop *loop);

#define FOR_EACH_FLOW(finding, item) \
    FOR_EACH_IN ((finding)->nest->flows[(finding)->level->index], struct group_flow, item)
