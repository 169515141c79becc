/* spot-report --fail-on-regression PERCENT */
#pragma once

#include "analysis/model/run/option_group.h"

extern const struct option_group regression_options;

/* False, with an error, if the option is given and the run is too slow or cannot be judged. */
bool regression_judge(struct report *report, GError **error);
