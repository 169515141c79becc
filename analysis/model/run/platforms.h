/* The machines that --platform names. */
#pragma once

#include "analysis/base/report.h"
#include "platform/platform.h"

/* In the order given; NULL past the last. The first gives the cache views their target. */
const struct platform *report_platform(const struct report *report, size_t index);
