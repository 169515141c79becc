/* Views fill sheets with the compiler's names of functions. This adds the ones that people are shown. */
#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/sheet.h"

/* For each UNIT_FUNCTION cell and flame graph of the sheet and its parts. Also fills their column "kernel".
 */
void shown_names_add(struct report *report, struct sheet *sheet);

/* What such a cell would show for a function's name. Clear it with code_name_clear. */
struct code_name shown_names_of(struct report *report, const char *function);
