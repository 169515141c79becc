/* The side of a finding that only the code that runs and words the rules sees. */
#pragma once

#include "analysis/advice/nest_rule.h"

/* Of one rule on one nest, over all levels. */
struct finding_state {
    struct issue_list *issues;
    const struct issue_kind *kind;
    struct demands spared; /* by its fix */
    struct demands sure;   /* the part that later rules do not see any more */
    bool is_sure;          /* some fix is not tentative */
    bool recodes;
    bool is_thorough; /* see finding_rebuild() */
    GStringChunk *texts;

    /* For the level in hand. */
    struct issue *issue; /* once the rule has asked for it */
    double lead_weight;
    const struct program_loop *shown_loop; /* where the issue stands */
    uint64_t shown_code;
};

/* Runs one rule on one nest and cache, adding its issue, if any, to the state's list. Returns its chance. */
double finding_judge(const struct nest_rule *rule, const struct loop_nests *nests, struct loop_nest *nest,
                     const struct judged_level *level, struct finding_state *state);
