/* The issues of two runs side by side. */
#pragma once

#include "analysis/model/scaling/comparison.h"

/* The issues of one kind in one function. */
struct compared_issue {
    const char *kind;
    char *function;
    unsigned counts[SIDES];
};

/* Owns its struct compared_issue. */
GPtrArray *issue_changes_list(struct report *const runs[SIDES]);
