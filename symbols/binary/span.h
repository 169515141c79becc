/* Sorted arrays whose elements begin with a range of addresses. */
#pragma once

#include <glib.h>
#include <stdint.h>

struct span {
    uint64_t start, end;
};

static inline int span_compare(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

static inline struct span *span_at(GArray *spans, size_t number)
{
    return (struct span *)(spans->data + number * g_array_get_element_size(spans));
}

/* How many elements start at or before `address`. */
static inline size_t span_count_to(GArray *spans, uint64_t address)
{
    size_t low = 0, high = spans->len;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (span_at(spans, middle)->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The last element to start at or before `address`, if it holds that. */
static inline void *span_find(GArray *spans, uint64_t address)
{
    size_t count = span_count_to(spans, address);
    return count && address < span_at(spans, count - 1)->end ? span_at(spans, count - 1) : NULL;
}
