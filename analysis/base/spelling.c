#include "analysis/base/spelling.h"

#include <glib.h>
#include <string.h>

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t rows = strlen(a) + 1, columns = strlen(b) + 1;
    size_t *cost = g_new0(size_t, rows * columns);
    for (size_t i = 0; i < rows; i++) {
        for (size_t j = 0; j < columns; j++) {
            size_t here = i * columns + j;
            if (i == 0 || j == 0) {
                cost[here] = i + j;
                continue;
            }
            cost[here] = MIN(MIN(cost[here - 1], cost[here - columns]) + 1,
                             cost[here - columns - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[here] = MIN(cost[here], cost[here - 2 * columns - 2] + 1);
        }
    }
    size_t distance = cost[rows * columns - 1];
    g_free(cost);
    return distance;
}

const char *spelling_closest(const char *typed, const char *const *names)
{
    const size_t shortest_fragment = 3, letters_per_slip = 4;
    g_autofree char *word = g_ascii_strdown(typed, -1);
    size_t length = strlen(word), least = 2 + length / letters_per_slip;
    const char *closest = NULL;
    for (; *names; names++) {
        size_t distance = edit_distance(word, *names);
        if (length >= shortest_fragment && (g_str_has_prefix(*names, word) || g_str_has_prefix(word, *names)))
            distance = MIN(distance, 1);
        if (distance < least && distance < length) {
            least = distance;
            closest = *names;
        }
    }
    return closest;
}
