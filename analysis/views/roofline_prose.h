/* What the roofline view says in words. `platform` may be NULL only for the lead. */
#pragma once

#include "analysis/model/roofline/roofline.h"
#include "analysis/sheet/sheet.h"

/* The whole program's speed and intensity. */
void roofline_prose_lead(struct sheet *sheet, struct report *report, const struct platform *platform);

/* For a point that ran above its roof. */
void roofline_prose_above_roof(struct sheet *sheet, const struct placed_point *placed,
                               const struct platform *platform);

void roofline_prose_missing_roofs(struct sheet *sheet, struct report *report,
                                  const struct placed_point *program, const struct platform *platform);

/* What the run's mode and the options leave out. */
void roofline_prose_notes(struct sheet *sheet, struct report *report);
