/* The side of a finding that only the code that runs the rules sees. */
#pragma once

#include "analysis/advice/cache_rule.h"

struct finding_state {
    struct issue_list *issues;
    const struct issue_kind *kind;
    struct issue *issue; /* once the rule has asked for it */
    struct cost cost;    /* the nest's, with tentative fixes too */
    double saved_ns, lead_ns;
    bool is_sure; /* some fix is not tentative */
    GStringChunk *texts;
};

void finding_begin(struct finding *finding, const struct loop_nests *nests, struct loop_nest *nest,
                   const struct judged_level *level, struct finding_state *state);
void finding_end(struct finding *finding);
