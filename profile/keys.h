#pragma once

#include <stddef.h>
#include <stdint.h>

/* Orders two keys of `cells` numbers by the first that differs. */
static inline int keys_compare(const uint64_t *a, const uint64_t *b, size_t cells)
{
    for (size_t i = 0; i < cells; i++)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}
