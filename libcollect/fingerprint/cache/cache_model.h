/* Turns a thread's accesses into the rows of the cache tables.
 *
 * All of the model runs with signals blocked on a stack of spot's own (64 KiB), where the program's vector
 * registers are saved: it may use any instruction that the CPU has and libc's mem* functions, but no lock, no
 * malloc and no errno. Calls for one thread never overlap, but cache_model_flush() may come from another
 * thread. */
#pragma once

#include "libcollect/fingerprint/code/trace.h"

struct cache_model;

/* NULL without memory. In full mode there is one window, so that a line's first touch is a fetch. */
struct cache_model *cache_model_create(struct thread *thread, bool full_mode);

/* The accesses before this moment were not seen. What the window shows counts `weight` times. */
void cache_model_begin_window(struct cache_model *model, unsigned weight);
void cache_model_consume(struct cache_model *model, const struct trace_batch *batch);
void cache_model_end_window(struct cache_model *model);

/* While it skims, the first tier and the bursts see nothing. A window begins without. */
void cache_model_skim(struct cache_model *model, bool skims);

/* The translations were dropped, and their sites with them. */
void cache_model_forget_sites(struct cache_model *model);

/* Brings the tables up to date in the middle of a window, which goes on: every few seconds in full mode. */
void cache_model_flush(struct cache_model *model);
