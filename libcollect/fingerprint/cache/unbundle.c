#include "libcollect/fingerprint/cache/unbundle.h"

uint32_t unbundle(struct unbundled *part, const struct selection *whole, uint32_t first)
{
    const struct trace_batch *batch = whole->batch;
    struct selection *selection = &part->selection;
    uint32_t index = first, count = 0, pass_start = 0;
    selection->call_count = 0;
    for (; index < batch->count; index++) {
        struct trace_tag tag = batch->tags[index];
        const struct trace_site *site = &batch->sites[tag.site];
        if (site_starts_pass(site)) {
            if (count > TRACE_BATCH_MAX - TRACE_PASS_MAX)
                break;
            pass_start = count;
        }
        if (!site->bytes)
            selection->calls[selection->call_count++] = (uint16_t)count;
        for (uint32_t number = tag.site; number <= tag.site + (uint32_t)tag.followers; number++, site++) {
            uint32_t place = pass_start + site->order;
            part->addresses[place] = batch->addresses[index] + site->offset;
            part->tags[place] = trace_tag_make(batch->sites, number + site->to_original, tag.mask);
            count++;
        }
    }
    part->batch = (struct trace_batch){part->addresses, part->tags, count, batch->may_have_gap, batch->sites};
    selection->batch = &part->batch;
    selection->first_entry = whole->first_entry + first;
    selection->caller_before = selection_caller(whole, first);
    return index;
}
