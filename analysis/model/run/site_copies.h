/* A compiler that unrolls or peels a loop copies the calls in it. To a user they are one call. */
#pragma once

#include "analysis/model/run/report.h"

/* The lowest named address on the same source line of the same function, or `code` if it has no line. */
uint64_t site_copies_first(struct report *report, uint64_t code);
