/* The names by which users know loops. */
#pragma once

#include "analysis/model/run/report.h"

/* What every view calls a loop: "loop1" takes the most time in the whole run, whatever the options.
 * NULL for 0 and for what is no loop. The report owns the text. */
const char *loop_label(struct report *report, uint64_t loop);

/* The loop that a user means by "loop3" or "3"; 0 if there is none. */
uint64_t loop_label_find(struct report *report, const char *label);
