/* The identifiers that rows use to name code, text and call paths.
 *
 * Each is computed from what it names, so it is the same in every thread, rank and run, and adding two
 * profiles renumbers nothing. Zero always means "none" or "other". Needs no library. */
#pragma once

#include <stddef.h>
#include <stdint.h>

static inline uint64_t id_mix(uint64_t seed, uint64_t value)
{
    uint64_t x = (seed ^ (seed >> 31)) * 0x9e3779b97f4a7c15U + value;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
    x = (x ^ (x >> 32)) * 0xd6e8feb86659fd93U;
    return x ^ (x >> 32);
}

/* The empty text is 0. */
static inline uint64_t text_id(const char *text, size_t length)
{
    uint64_t id = 0;
    for (size_t i = 0; i < length; i++)
        id = id_mix(id, (unsigned char)text[i] + 1U);
    return id;
}

/* A module's id comes from its build-id in hexadecimal, or from its path if it has none. */
static inline uint32_t module_id(uint64_t build_id_or_path_text)
{
    uint32_t id = (uint32_t)(build_id_or_path_text >> 32);
    return id ? id : 1;
}

/* `offset` is the address in the module's ELF file. */
static inline uint64_t code_id(uint32_t module, uint32_t offset)
{
    return (uint64_t)module << 32 | offset;
}

static inline uint32_t code_module(uint64_t code)
{
    return (uint32_t)(code >> 32);
}

static inline uint32_t code_offset(uint64_t code)
{
    return (uint32_t)code;
}

/* The path that extends `parent` (0 at the root) by one frame. */
static inline uint64_t path_id(uint64_t parent, uint64_t code)
{
    return id_mix(parent, code) | 1;
}
