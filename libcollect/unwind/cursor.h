/* Reads DWARF's encodings from a bounded range. Past its end, every read gives 0 and `failed` is set. */
#pragma once

#include "libcollect/state/modules.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct cursor {
    const uint8_t *at, *end;
    bool failed;
};

/* From `address` to the end of the loaded segment that holds it, which must have all of `flags` (PF_R, PF_X).
 * A failed cursor if there is none. */
struct cursor cursor_in_module(const struct module *module, uintptr_t address, unsigned flags);

/* The same for at most `bytes` of code. It also fails if the program has made any of them unreadable. */
struct cursor cursor_over_code(const struct module *module, uintptr_t address, size_t bytes);

static inline bool cursor_has_more(const struct cursor *cursor)
{
    return !cursor->failed && cursor->at < cursor->end;
}

/* Moves past `bytes` and returns a cursor over them. */
static inline struct cursor cursor_take(struct cursor *cursor, uint64_t bytes)
{
    if (cursor->failed || bytes > (uint64_t)(cursor->end - cursor->at)) {
        cursor->failed = true;
        return *cursor;
    }
    cursor->at += bytes;
    return (struct cursor){cursor->at - bytes, cursor->at, false};
}

static inline uint64_t cursor_unsigned(struct cursor *cursor, unsigned bytes)
{
    struct cursor field = cursor_take(cursor, bytes);
    uint64_t value = 0;
    if (!field.failed && field.at)
        memcpy(&value, field.at, bytes);
    return value;
}

static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
    return bits >= 64 ? (int64_t)value : (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline int64_t cursor_signed(struct cursor *cursor, unsigned bytes)
{
    return sign_extend(cursor_unsigned(cursor, bytes), 8 * bytes);
}

static inline uint64_t cursor_leb(struct cursor *cursor, unsigned *bits)
{
    uint64_t value = 0, byte;
    *bits = 0;
    do {
        byte = cursor_unsigned(cursor, 1);
        value |= (byte & 0x7f) << *bits;
        *bits += 7;
    } while (byte & 0x80 && *bits < 64);
    return value;
}

static inline uint64_t cursor_uleb(struct cursor *cursor)
{
    unsigned bits;
    return cursor_leb(cursor, &bits);
}

static inline int64_t cursor_sleb(struct cursor *cursor)
{
    unsigned bits;
    uint64_t value = cursor_leb(cursor, &bits);
    return sign_extend(value, bits);
}

/* A run of bytes after its length. */
static inline struct cursor cursor_block(struct cursor *cursor)
{
    uint64_t bytes = cursor_uleb(cursor);
    return cursor_take(cursor, bytes);
}
