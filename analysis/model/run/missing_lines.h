/* Why the user's code has no source lines. */
#pragma once

#include "analysis/model/run/report.h"

/* For each module with a notable share of the work and no lines, sentences on why and what helps. */
GPtrArray *missing_lines_describe(struct report *report);
