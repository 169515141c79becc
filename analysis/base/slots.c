#include "analysis/base/slots.h"

#include <string.h>

#define GOLDEN_MULTIPLIER 0x9e3779b97f4a7c15U

static size_t key_bytes(const uint64_t *key)
{
    return (1 + key[0]) * sizeof *key;
}

static guint hash_key(const void *data)
{
    const uint64_t *key = data;
    uint64_t hash = 0;
    for (size_t i = 1; i <= key[0]; i++)
        hash = (hash * GOLDEN_MULTIPLIER >> 32) + key[i];
    return (guint)hash;
}

static gboolean same_key(const void *a, const void *b)
{
    return memcmp(a, b, key_bytes(a)) == 0;
}

GHashTable *slots_create(void)
{
    return g_hash_table_new_full(hash_key, same_key, g_free, g_free);
}

void *slots_need(GHashTable *slots, const uint64_t *key, size_t value_bytes)
{
    void *value = g_hash_table_lookup(slots, key);
    if (!value) {
        value = g_malloc0(value_bytes);
        g_hash_table_insert(slots, memcpy(g_malloc(key_bytes(key)), key, key_bytes(key)), value);
    }
    return value;
}
