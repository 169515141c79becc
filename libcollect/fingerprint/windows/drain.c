#include "libcollect/fingerprint/windows/drain.h"

struct expansion {
    struct trace_buffer *buffer;
    struct cache_model *model;
    size_t count;
};

static void consume(const struct trace_buffer *buffer, const struct trace_entries *entries, size_t count,
                    struct cache_model *model)
{
    if (count)
        cache_model_consume(model, &(struct trace_batch){entries->addresses, entries->tags, count,
                                                         buffer->drains_with_gap > 0, buffer->sites});
}

static void append(struct expansion *expansion, uint64_t address, struct trace_tag tag)
{
    struct trace_entries *expanded = expansion->buffer->expanded;
    if (expansion->count >= TRACE_FULL && site_starts_pass(&expansion->buffer->sites[tag.site])) {
        consume(expansion->buffer, expanded, expansion->count, expansion->model);
        expansion->count = 0;
    }
    expanded->addresses[expansion->count] = address;
    expanded->tags[expansion->count++] = tag;
}

/* A copy's reads and writes alternate. The last access may be short, so its bytes are given as a mask. */
static void expand_string(struct expansion *expansion, size_t first, size_t operands)
{
    const struct trace_entries *entries = expansion->buffer->entries;
    struct trace_tag tag = entries->tags[first];
    uint64_t bytes = (uint64_t)tag.mask * expansion->buffer->element_bytes[tag.site];
    for (uint64_t done = 0; done < bytes; done += STRING_ACCESS_BYTES) {
        uint32_t mask = bytes - done < STRING_ACCESS_BYTES ? (1U << (bytes - done)) - 1 : UINT32_MAX;
        for (size_t i = first; i < first + operands; i++)
            append(expansion, entries->addresses[i] + done,
                   trace_tag_make(expansion->buffer->sites, entries->tags[i].site, mask));
    }
}

static void drain_with_strings(struct trace_buffer *buffer, size_t count, struct cache_model *model)
{
    struct expansion expansion = {buffer, model, 0};
    const struct trace_tag *tags = buffer->entries->tags;
    for (size_t i = 0, operands; i < count; i += operands) {
        uint32_t site = tags[i].site;
        operands = 1;
        if (!buffer->element_bytes[site]) {
            append(&expansion, buffer->entries->addresses[i], tags[i]);
            continue;
        }
        if (i + 1 < count && tags[i + 1].site == site + 1 &&
            buffer->sites[site + 1].code == buffer->sites[site].code)
            operands = 2;
        expand_string(&expansion, i, operands);
    }
    consume(buffer, buffer->expanded, expansion.count, model);
}

void drain_trace(struct trace_buffer *buffer, struct cache_model *model)
{
    size_t count = buffer->cursor - buffer->entries->addresses;
    if (buffer->has_strings)
        drain_with_strings(buffer, count, model);
    else
        consume(buffer, buffer->entries, count, model);
    buffer->has_strings = false;
    buffer->drains_with_gap -= buffer->drains_with_gap > 0;
    buffer->cursor = buffer->entries->addresses;
}
