#pragma once

#include "analysis/model/run/report.h"
#include "analysis/sheet/sheet.h"

/* Adds the split of all threads' time to a section of the default page, as one bar. */
void time_split_add_chart(struct report *report, struct sheet *section);
