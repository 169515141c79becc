/* Copies hot machine code into a run's table `operations`. */
#pragma once

#include "symbols/namer.h"

/* For a run whose rows of `codes` are there. The new rows' addresses still have to be named. */
void operation_rows_add(struct namer *namer, struct run *run);
