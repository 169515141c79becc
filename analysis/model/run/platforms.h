/* The machines that --platform names. */
#pragma once

#include "analysis/model/run/option_group.h"
#include "platform/platform.h"

/* In the order given; NULL past the last. The first gives the cache views their target. */
const struct platform *report_platform(const struct report *report, size_t index);

extern const struct option_group platforms_options;
