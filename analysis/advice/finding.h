/* The side of a finding that only the code that runs the rules sees. */
#pragma once

#include "analysis/advice/cache_rule.h"

struct finding_state {
    struct issue_list *issues;
    const struct issue_kind *kind;
    struct issue *issue; /* once the rule has asked for it */
    struct cost cost;    /* the nest's, with tentative fixes too */
    double saved_ns, lead_ns;
    double chance;       /* the finding's, once the rule has run */
    bool is_sure;        /* some fix is not tentative */
    GStringChunk *texts; /* only while it runs */
};

/* Runs one rule on one nest and cache, adding its issue, if any, to `issues`. */
struct finding_state finding_judge(const struct cache_rule *rule, const struct loop_nests *nests,
                                   struct loop_nest *nest, const struct judged_level *level,
                                   struct issue_list *issues);
