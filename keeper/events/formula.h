/* The formula of a PAPI preset as a weighted sum of its native events, so that its values add up over
 * samples. */
#pragma once

#include "libcollect/protocol/event_plan.h"

#include <stdbool.h>

/* `derived` and `postfix` are as in PAPI_event_info_t. False for a rate, a ratio or a malformed formula. */
bool formula_weights(const char *derived, const char *postfix, unsigned terms, double weights[MAX_TERMS]);
