/* Gathers the default page and every view that applies, for each cache that a reader may choose. */
#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/document.h"

/* It opens at the default page, or at `first` if that is given. That is borrowed, and stands for the view of
 * its name. NULL on error. */
struct document *whole_report_create(struct report *report, const struct sheet *first, GError **error);
