/* Sizes and times as users type them. Needs libc alone, allocates nothing and ignores the locale.
 *
 * A quantity is a decimal number with an optional fraction, then an optional unit in either case. Blanks may
 * stand around both. Anything else, a sign or a result past 2^63 included, gives false and leaves the result
 * alone. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* "32K", "32 KiB", "1.5mb", "1048576": B, K, M, G and T, in powers of 1024. Rounds to whole bytes. */
bool quantity_parse_size(const char *text, uint64_t *bytes);

/* "10", "10s", "500ms", "2m": ns, us, ms, s, m or min, h and d. A bare number is seconds. */
bool quantity_parse_time(const char *text, uint64_t *ns);

/* "2", "0.5", "2 %": gives 0.02 for 2. */
bool quantity_parse_percent(const char *text, double *share);
