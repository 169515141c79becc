/* Why a run did not end normally. */
#pragma once

#include "profile/profile.h"

/* A sentence, to be freed with g_free; NULL if the run is complete. */
char *incompleteness_describe(const struct run *run);
