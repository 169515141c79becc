#include "common/quantity.h"

#include <stddef.h>

#define KIB (UINT64_C(1) << 10)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define TIB (UINT64_C(1) << 40)
#define SECOND UINT64_C(1000000000)
#define PERCENT UINT64_C(1000000000)

/* Digits past this many decimals cannot change a result by a whole unit. */
#define FINEST_FRACTION UINT64_C(1000000000000000000)

struct quantity_unit {
    const char *name; /* in lower case */
    uint64_t scale;
};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\t' || *text == '\r' || *text == '\n')
        text++;
    return text;
}

static bool is_unit(const char *text, const char *name)
{
    for (; *name; text++, name++)
        if ((*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text) != *name)
            return false;
    return !*skip_blanks(text);
}

static bool parse(const char *text, const struct quantity_unit *units, uint64_t *result)
{
    unsigned __int128 whole = 0, fraction = 0, denominator = 1;
    bool has_digits = false;
    for (text = skip_blanks(text); is_digit(*text); text++, has_digits = true) {
        whole = whole * 10 + (unsigned)(*text - '0');
        if (whole > INT64_MAX)
            return false;
    }
    if (*text == '.')
        for (text++; is_digit(*text); text++, has_digits = true)
            if (denominator < FINEST_FRACTION) {
                fraction = fraction * 10 + (unsigned)(*text - '0');
                denominator *= 10;
            }
    while (units->name && !is_unit(skip_blanks(text), units->name))
        units++;
    unsigned __int128 value =
        whole * units->scale + (fraction * units->scale + denominator / 2) / denominator;
    if (!has_digits || !units->name || value > INT64_MAX)
        return false;
    *result = (uint64_t)value;
    return true;
}

bool quantity_parse_size(const char *text, uint64_t *bytes)
{
    static const struct quantity_unit units[] = {{"", 1},      {"b", 1},     {"k", KIB},   {"kb", KIB},
                                                 {"kib", KIB}, {"m", MIB},   {"mb", MIB},  {"mib", MIB},
                                                 {"g", GIB},   {"gb", GIB},  {"gib", GIB}, {"t", TIB},
                                                 {"tb", TIB},  {"tib", TIB}, {NULL, 0}};
    return parse(text, units, bytes);
}

bool quantity_parse_time(const char *text, uint64_t *ns)
{
    static const struct quantity_unit units[] = {{"", SECOND},
                                                 {"ns", 1},
                                                 {"us", 1000},
                                                 {"ms", 1000000},
                                                 {"s", SECOND},
                                                 {"sec", SECOND},
                                                 {"m", 60 * SECOND},
                                                 {"min", 60 * SECOND},
                                                 {"h", 3600 * SECOND},
                                                 {"d", 86400 * SECOND},
                                                 {NULL, 0}};
    return parse(text, units, ns);
}

bool quantity_parse_percent(const char *text, double *share)
{
    static const struct quantity_unit units[] = {{"", PERCENT}, {"%", PERCENT}, {NULL, 0}};
    uint64_t parts;
    if (!parse(text, units, &parts))
        return false;
    *share = (double)parts / (100.0 * PERCENT);
    return true;
}
