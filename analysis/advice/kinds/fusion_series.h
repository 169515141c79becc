/* Three or more loops in a row that can all become one, as a block of Fortran's array statements can. */
#pragma once

#include "analysis/advice/nest_rule.h"

/* The struct program_loop of the series that the nest's main loop is in, in the order of the source; NULL if
 * it is in none. All its loops get the same answer. Free it with g_ptr_array_unref. */
GPtrArray *fusion_series_of(const struct finding *finding);
