/* Heavy, well-used traffic that no rule explained. */
#pragma once

#include "analysis/advice/returns.h"

/* Blames what is left of the nest's streams, if they bound its speed. NULL if not. */
struct issue *hot_spot_issue(struct finding *finding);
