/* From a translator's trace buffer to the cache model. */
#pragma once

#include "libcollect/fingerprint/cache/cache_model.h"
#include "libcollect/fingerprint/code/trace_buffer.h"

/* Hands the entries to the model, with repeated instructions spelt out, and empties the buffer. */
void drain_trace(struct trace_buffer *buffer, struct cache_model *model);
