/* What the roofline view shows below its table, for one run on one platform. */
#pragma once

#include "analysis/model/roofline/roofline.h"
#include "analysis/sheet/sheet.h"

struct roofline_parts {
    struct sheet *levels, *steps;
};

/* `platform` may be NULL. */
struct roofline_parts roofline_parts_begin(struct sheet *sheet, const struct placed_point *program,
                                           const struct platform *platform);

/* `advice` may be NULL. */
void roofline_parts_add(const struct roofline_parts *parts, const struct report *report,
                        const struct placed_point *placed, const char *advice);

/* Removes those that have nothing to show. */
void roofline_parts_end(const struct roofline_parts *parts, struct sheet *sheet,
                        const struct placed_point *program);

/* Sets the columns that say which code a row is about. */
void roofline_parts_set_code(struct sheet_row *row, const struct report *report,
                             const struct roofline_point *point);
