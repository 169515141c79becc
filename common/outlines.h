/* Tells which files are alike, and names their family. Needs no library, and is safe in signal handlers.
 *
 * An outline is a name with all that may vary left open. A family's pattern leaves open only what does vary.
 */
#pragma once

#include <stdbool.h>

enum outline_kind {
    OUTLINE_NUMBERS, /* a * for each run of digits: out.*.dat */
    OUTLINE_LETTERS, /* a ? for each letter or digit, but for a short extension: ???_??????.dat */
    OUTLINE_KINDS
};

/* More names of one outline of numbers are a family. So are more of those outlines within one of letters, as
 * random names make them. */
#define MOST_NUMBERED_NAMES 32
#define MOST_LETTERED_NAMES 64

/* `outline` needs as much room as `name`, which may be a pattern of this kind. */
void outline_of(enum outline_kind kind, const char *name, char *outline);

/* Leaves open in `pattern` whatever differs in `name`, which has the same outline. True if that changed it.
 */
bool outline_widen(enum outline_kind kind, char *pattern, const char *name);

/* The character that stands for what is left open. */
static inline char outline_wildcard(enum outline_kind kind)
{
    return kind == OUTLINE_NUMBERS ? '*' : '?';
}
