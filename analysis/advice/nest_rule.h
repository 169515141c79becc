/* A nest rule looks at one nest and one cache, says what its fix would change, and words an issue. The cost
 * model turns that change into a gain.
 *
 * Rules run from causes to symptoms, and each sees the nest as the earlier fixes would leave it. So no fetch
 * is saved twice, and a symptom whose cause is named has nothing left to gain. */
#pragma once

#include "analysis/advice/issue.h"
#include "analysis/advice/nest.h"

enum rule_stage {
    STAGE_SUBNORMALS,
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
    STAGE_SEARCH,
    STAGE_BUILD,
    STAGE_VECTORS,
    STAGE_CHAIN,
    STAGE_DIVISION,
    STAGE_BLOCKING,
    STAGE_FUSION,
    STAGE_STREAMING,
    STAGE_WRITEBACK_HOT_SPOT,
    STAGE_FETCH_HOT_SPOT
};

/* The caches of a machine that a rule speaks of. Every rule but the last sort judges a cache that the user
 * named. */
enum rule_levels {
    AT_EVERY_LEVEL,
    AT_NEAREST_LEVEL,
    AT_OUTER_LEVELS, /* the second level feeds the first fast enough for anything but a bad stride */
    AT_LAST_LEVEL,
    AT_NO_LEVEL,  /* it is about instructions, and needs only their counts */
    AT_TIMED_CORE /* likewise, but only measured time can show that it matters */
};

struct finding {
    const struct loop_nests *nests;
    struct report *report;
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

struct nest_rule {
    const struct issue_kind *kind; /* whose `find` is NULL */
    enum rule_stage stage;
    enum rule_levels levels;
    bool judges_libraries; /* its remedy lies with the caller */
    bool sizes_blocks;     /* its remedy for one cache serves those further out too */
    double min_gain;       /* of the run, if that is more than its class needs */
    void (*judge)(struct finding *finding);
};

/* Takes an issue kind, and initializers for the other members. */
#define REGISTER_NEST_RULE(its_kind, ...)                                    \
    static const struct nest_rule rule = {.kind = &(its_kind), __VA_ARGS__}; \
    REGISTER_ISSUE_KIND(its_kind);                                           \
    REGISTER(spot_nest_rules, rule)

/* Runs all nest rules. */
void nest_rules_find(struct report *report, struct issue_list *issues);

/* What a fix does for one flow. */
struct relief {
    double fetches;    /* the share of what is left of them that goes; misses go with them */
    double misses;     /* the share that is hidden, if that is more */
    double writebacks; /* shares likewise */
    double tlb_misses;
    double conflicts; /* and aliasing */
    double sharing_ns, throughput_ns;
    bool is_tentative;  /* the fix may be impossible, so later rules still see the whole flow */
    bool is_cause;      /* sets has_cause */
    bool spares_nearer; /* the fetches and write-backs go at the nearer levels too */
    bool reorders;      /* sets is_reordered, and ends the flow's TLB misses and conflicts */
};

void finding_blame(struct finding *finding, struct group_flow *flow, struct relief relief);

/* The fix takes these demands away; negative ones are what it adds. */
void finding_spare(struct finding *finding, const struct demands *spared);

/* The fix leaves a loop with these instructions, and can be made beside any other. */
void finding_spare_core(struct finding *finding, const struct program_loop *loop,
                        const struct core_work *after);

/* The same for a fix that rules out other rewrites. Only the first call of a rule on a nest counts. */
void finding_recode(struct finding *finding, const struct program_loop *loop, const struct core_work *after);

/* The fix changes all of the nest's code, and leaves this share of its time in the core. What the model lacks
 * of the measured time shrinks alike. */
void finding_rebuild(struct finding *finding, double share);

/* The share of the nest's time that each limit accounts for, as it ran. */
struct verdict finding_verdict(const struct finding *finding);

/* Whether its measured time has a cause that the model lacks, so that fewer instructions may gain nothing. */
bool finding_is_unexplained(const struct finding *finding);

/* The issue, placed at the lead flow and with its figures set. NULL if nothing was blamed. */
struct issue *finding_issue(struct finding *finding);

/* An issue about instructions, placed at `code` in `loop`, or at the loop's head if that is 0. `group` gives
 * its data, and may be NULL. */
struct issue *finding_code_issue(struct finding *finding, const struct program_loop *loop, uint64_t code,
                                 const struct access_group *group);

/* The instruction whose line wording_show() marks, if that is not the issue's own. 0 changes nothing. */
void finding_mark(struct finding *finding, uint64_t code);

/* Sets the second side of an issue. */
void finding_set_other(struct issue *issue, const struct program_loop *loop, const struct code_place *place);

/* Moves the issue to the flow at which the fix belongs. */
void finding_move(const struct finding *finding, struct issue *issue, const struct group_flow *flow);

/* Sets the basis of an issue that rests on `samples` events other than fetches. */
void finding_rests_on(const struct finding *finding, struct issue *issue, double samples);

/* The fix is an edit to the lead flow's array, which other nests may ask for too. */
void finding_edits_data(const struct finding *finding, struct issue *issue);

#define FOR_EACH_FLOW(finding, item) \
    FOR_EACH_IN ((finding)->nest->flows[(finding)->level->index], struct group_flow, item)
