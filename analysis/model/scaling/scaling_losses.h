/* Where the core time goes that a larger run needs beyond a smaller one. */
#pragma once

#include "analysis/model/scaling/scaling.h"

struct scaling_loss {
    const char *cause; /* "more work", "serial code", "MPI", "OpenMP waits", "blocked", "no free CPU" */
    char *where;
    double before_s, after_s; /* core seconds; in weak scaling `before_s` is scaled up to the larger run */
};

/* struct scaling_loss for whatever grew, the largest growth first. The caller owns the array. */
GPtrArray *scaling_losses(const struct scaling *scaling, const struct scaling_point *small,
                          const struct scaling_point *large);
