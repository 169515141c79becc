/* Keeps figures out of a report that rest on a column which the profile lacks, since its cells hold 0.
 *
 * absent_columns.c lists what rests on each column, and that is applied to whatever a view or a part has
 * made. A column that is not listed there must be tested with RUN_LACKS where it is used: do that when a
 * figure can do without it, as it must for a column that released profiles lack. */
#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/sheet.h"

/* A sentence on why a figure is unknown, to be freed; NULL if it is known. `name` is a column of `view` or a
 * metric among its rows. With NULL, the question is about the whole view or export format. */
char *absent_columns_reason(const struct report *report, const char *view, bool takes_all_runs,
                            const char *name);

/* The same for the parts of the default page at this enum overview_order. */
char *absent_columns_reason_on_page(const struct report *report, int order);

/* Empties the unknown cells of a view's sheet. If there are any, its prose and charts go too. */
void absent_columns_clear_cells(const struct report *report, struct sheet *sheet, bool takes_all_runs);
