/* Copies the source lines of hot code into a run. */
#pragma once

#include "symbols/namer.h"

/* Of the notes on files that may not fit. */
#define HOT_SOURCE_TOPIC "source"

/* Adds `source_lines` for the hot code of a named run, from the source files that can be read. */
void hot_source_add(struct namer *namer, struct run *run);
void hot_source_remove(struct run *run);
