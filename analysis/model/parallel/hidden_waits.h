/* Waiting in a runtime that reports nothing, where a thread's clock says that it worked throughout. */
#pragma once

#include "analysis/model/parallel/efficiency.h"

/* Moves the time in which each thread spun or slept from useful to waiting. `threads` is that of the model.
 */
void hidden_waits_estimate(const struct run *run, GArray *threads);
