/* Walking and sorting the arrays of GLib. */
#pragma once

#include <glib.h>

/* Declares `item`, a pointer to `type`, and walks a GPtrArray with it. The body must not change the array. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define FOR_EACH_IN(array, type, item)                                                           \
    for (type **item##_at = (type **)(array)->pdata, *item;                                      \
         item##_at && item##_at < (type **)(array)->pdata + (array)->len && (item = *item##_at); \
         item##_at++)

/* The same for a GArray of `type`. */
#define FOR_EACH_ELEMENT(array, type, item) \
    for (type *item = (type *)(array)->data; item && item != (type *)(array)->data + (array)->len; item++)
// NOLINTEND(bugprone-macro-parentheses)

static inline int compare_pointed_to(const void *a, const void *b, void *compare)
{
    return (*(GCompareFunc *)compare)(*(void *const *)a, *(void *const *)b);
}

/* Stable. Unlike g_ptr_array_sort, it gives `compare` the items and not their addresses. */
static inline void sort_items(GPtrArray *array, GCompareFunc compare)
{
    g_ptr_array_sort_with_data(array, compare_pointed_to, &compare);
}
