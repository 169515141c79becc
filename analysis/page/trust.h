/* How far the measurement can be trusted: a section of the default page. */
#pragma once

#include "analysis/page/page.h"

/* The caveats that belong to no single area. */
void trust_add_caveats(struct report *report, struct page *page);

/* After all areas have added theirs. */
void trust_add_section(struct page *page);

/* Why the run is incomplete, as a sentence; NULL if it is complete. Free it with g_free. */
char *describe_incompleteness(const struct run *run);

/* For each module with a notable share of the work and no source lines, sentences on why and what helps. */
GPtrArray *describe_missing_lines(struct report *report);
