#pragma once

#include <glib.h>

/* Declares `item`, a pointer to `type`, and walks a GPtrArray with it. The body must not change the array. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is being declared
#define FOR_EACH_IN(array, type, item)                                                           \
    for (type **item##_at = (type **)(array)->pdata, *item;                                      \
         item##_at && item##_at < (type **)(array)->pdata + (array)->len && (item = *item##_at); \
         item##_at++)
// NOLINTEND(bugprone-macro-parentheses)
