/* What would raise the speed or the roof of a point of the roofline. */
#pragma once

#include "analysis/model/roofline/roofline.h"

/* A sentence or two, to be freed with g_free; NULL if there is nothing to say. */
char *roofline_step_describe(const struct placed_point *placed);
