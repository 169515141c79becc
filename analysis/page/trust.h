/* How far the measurement can be trusted. */
#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/page.h"

/* The checks, and the caveats that belong to no single part of the overview. */
void trust_add_caveats(struct report *report, struct page *page);
