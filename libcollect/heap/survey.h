/* Finds out, often enough to catch the peak, how much of what was asked for is in memory. All under the
 * inventory's lock. */
#pragma once

#include "libcollect/heap/live_blocks.h"

/* For each new segment. */
void survey_start(void);

/* Each may make a survey, and then notes the peak. Memory is highest just before some is given back, so the
 * first matters most. */
void survey_before_release(uint64_t bytes);
void survey_at_tick(void);
void survey_at_end(void);

/* For a process that is killed before its next tick, since a block may come with its pages. */
void survey_after_add(struct live_block *block);

/* For a new block, which has raised its account's peak by `rise_bytes`, and for one that is about to go: they
 * find the pages that come into memory in between. */
void survey_begin_watch(struct live_block *block, uint64_t rise_bytes);
void survey_end_watch(struct live_block *block);
