#include "analysis/base/units.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* Three digits round up to four from here. */
#define ROUNDS_TO_THOUSAND 999.5

const char *unit_name(enum figure_unit unit)
{
    static const char *const names[UNIT_WATTS + 1] = {
        [UNIT_INTEGER] = "count",  [UNIT_COUNT] = "count",
        [UNIT_SECONDS] = "s",      [UNIT_BYTES] = "bytes",
        [UNIT_RATIO] = "ratio",    [UNIT_CHANGE] = "ratio",
        [UNIT_FACTOR] = "ratio",   [UNIT_BYTES_PER_SECOND] = "bytes/s",
        [UNIT_GFLOPS] = "GFLOP/s", [UNIT_JOULES] = "J",
        [UNIT_WATTS] = "W"};
    return names[unit] ? names[unit] : "";
}

static struct readable three_digits(double value, bool may_be_whole, const char *prefix, const char *suffix)
{
    struct readable result;
    double size = fabs(value);
    int decimals = size >= 99.95 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3;
    if (value == 0 || (may_be_whole && value == rint(value)))
        decimals = 0;
    if (size >= 1e7 || (size < 0.01 && value != 0))
        snprintf(result.text, sizeof result.text, "%.2g%s%s", value, prefix, suffix);
    else
        snprintf(result.text, sizeof result.text, "%.*f%s%s", decimals, value + 0.0, prefix, suffix);
    return result;
}

static struct readable decimal_multiple(double value, const char *suffix)
{
    static const char *const prefixes[] = {" ", " k", " M", " G", " T", " P", " E"};
    size_t step = 0;
    for (; fabs(value) >= ROUNDS_TO_THOUSAND && step < 6; step++)
        value /= 1000;
    return three_digits(value, step == 0, step == 0 && !*suffix ? "" : prefixes[step], suffix);
}

static struct readable bytes(double value)
{
    static const char *const names[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    size_t step = 0;
    for (; fabs(value) >= 1024 && step < 6; step++)
        value /= 1024;
    return three_digits(value, true, names[step], "");
}

static struct readable seconds(double value)
{
    static const char *const names[] = {" s", " ms", " us", " ns"};
    if (fabs(value) >= 3 * SECONDS_PER_HOUR)
        return three_digits(value / SECONDS_PER_HOUR, false, " h", "");
    size_t step = 0;
    for (; value != 0 && fabs(value) < ROUNDS_TO_THOUSAND / 1000 && step < 3; step++)
        value *= 1000;
    return three_digits(value, false, names[step], "");
}

static struct readable percent(double ratio, const char *plus)
{
    struct readable result;
    double value = 100 * ratio, size = fabs(value);
    int decimals = value == 0 || size >= 99.95 ? 0 : size >= 0.995 ? 1 : 2;
    if (value > 0 && value < 0.005)
        snprintf(result.text, sizeof result.text, "<0.01 %%");
    else if (size >= 1e7)
        snprintf(result.text, sizeof result.text, "%.2g %%", value);
    else
        snprintf(result.text, sizeof result.text, "%s%.*f %%", value > 0 ? plus : "", decimals, value + 0.0);
    return result;
}

struct readable readable(double value, enum figure_unit unit)
{
    struct readable result = {"unknown"};
    if (!isfinite(value))
        return result;
    switch (unit) {
    case UNIT_INTEGER:
        snprintf(result.text, sizeof result.text, "%.15g", value);
        return result;
    case UNIT_COUNT:
        return decimal_multiple(fabs(value) >= 10 ? rint(value) : value, "");
    case UNIT_SECONDS:
        return seconds(value);
    case UNIT_BYTES:
        return bytes(value);
    case UNIT_RATIO:
        return percent(value, "");
    case UNIT_CHANGE:
        return percent(value, "+");
    case UNIT_FACTOR:
        return three_digits(value, false, "x", "");
    case UNIT_BYTES_PER_SECOND:
        return decimal_multiple(value, "B/s");
    case UNIT_GFLOPS:
        return three_digits(value, false, " GFLOP/s", "");
    case UNIT_JOULES:
        return decimal_multiple(value, "J");
    case UNIT_WATTS:
        return decimal_multiple(value, "W");
    default:
        return three_digits(value, true, "", "");
    }
}
