#include "common/outlines.h"

#include <string.h>

#define LONGEST_EXTENSION 4

static size_t number_length(const char *text)
{
    size_t length = 0;
    while ((text[length] >= '0' && text[length] <= '9') || text[length] == '*')
        length++;
    return length;
}

static bool is_letter_or_digit(char c)
{
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static void outline_numbers(const char *name, char *outline)
{
    while (*name) {
        size_t length = number_length(name);
        *outline++ = (char)(length ? '*' : *name);
        name += length ? length : 1;
    }
    *outline = '\0';
}

static void outline_letters(const char *name, char *outline)
{
    const char *dot = strrchr(name, '.');
    if (dot && (strchr(dot, '/') || strlen(dot + 1) > LONGEST_EXTENSION))
        dot = NULL;
    for (; *name; name++)
        *outline++ = (char)(is_letter_or_digit(*name) && !(dot && name > dot) ? '?' : *name);
    *outline = '\0';
}

void outline_of(enum outline_kind kind, const char *name, char *outline)
{
    (kind == OUTLINE_NUMBERS ? outline_numbers : outline_letters)(name, outline);
}

bool outline_widen(enum outline_kind kind, char *pattern, const char *name)
{
    char wildcard = outline_wildcard(kind), *out = pattern;
    bool has_changed = false;
    while (*pattern && *name) {
        bool is_number = kind == OUTLINE_NUMBERS && number_length(pattern) && number_length(name);
        size_t own = is_number ? number_length(pattern) : 1, other = is_number ? number_length(name) : 1;
        if (own == other && memcmp(pattern, name, own) == 0) {
            memmove(out, pattern, own);
            out += own;
        } else {
            has_changed |= own > 1 || *pattern != wildcard;
            *out++ = wildcard;
        }
        pattern += own;
        name += other;
    }
    *out = '\0';
    return has_changed;
}
