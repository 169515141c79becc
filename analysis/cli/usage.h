/* All that the command line of spot-report offers. The lists end with NULL, and have the order of --help. */
#pragma once

#include "analysis/exports/export.h"
#include "analysis/model/run/option_group.h"

#define DEFAULT_PROFILE "spot.h5"

extern const struct report_option usage_own_options[];
extern const struct option_group *const usage_groups[];
extern const struct export_format *const usage_exports[];

/* --help */
void usage_print(void);
