/* Gives every access of a batch an entry of its own again, in program order, for the models that need that.
 */
#pragma once

#include "libcollect/fingerprint/cache/selection.h"

struct unbundled {
    struct selection selection; /* of the part that was made last */
    struct trace_batch batch;
    uint64_t addresses[TRACE_BATCH_MAX];
    struct trace_tag tags[TRACE_BATCH_MAX];
};

/* Makes the next part, from entry `first` on. Returns the entry after it. */
uint32_t unbundle(struct unbundled *part, const struct selection *whole, uint32_t first);

/* As selection_access(), for such a part. */
static inline struct access unbundled_access(const struct selection *part, uint32_t index)
{
    uint32_t number = part->batch->tags[index].site;
    return (struct access){index, number, &part->batch->sites[number], part->batch->addresses[index]};
}
