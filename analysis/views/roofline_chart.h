/* The roofline view's charts. */
#pragma once

#include "analysis/model/roofline/roofline.h"
#include "analysis/sheet/sheet.h"

/* The roofs of `platform`, which may be NULL, with the hot loops of the first of `reports` and their paths
 * through the runs of the others, which are oldest first. */
void roofline_chart_add(struct sheet *sheet, const GPtrArray *reports, const struct platform *platform);
