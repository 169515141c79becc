/* Gives the threads' timelines one width, and a size that follows neither their number nor the code's. */
#pragma once

#include "profile/profile.h"

/* For the run of one rank, once its samples are settled. */
void timeline_fit(struct run *run);
