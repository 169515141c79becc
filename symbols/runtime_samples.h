/* Time inside an OpenMP runtime is waiting, also where it is linked statically and reports nothing. */
#pragma once

#include "profile/profile.h"

/* Moves the samples in such a runtime's functions from work to waiting. Their codes must have been named. */
void runtime_samples_mark(struct run *run);
