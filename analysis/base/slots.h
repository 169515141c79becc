/* Hash tables for adding things up: a value for each key of one or more numbers, zero until it is changed. */
#pragma once

#include <glib.h>
#include <stdint.h>

/* The table owns its values, which never move. All its keys must have the same number of cells. */
GHashTable *slots_create(void);

/* `key` is that number, followed by the cells. */
void *slots_need(GHashTable *slots, const uint64_t *key, size_t value_bytes);
#define SLOT_KEY(...) ((const uint64_t[]){G_N_ELEMENTS(((const uint64_t[]){__VA_ARGS__})), __VA_ARGS__})

/* *SLOT(times, double, rank, thread) += time_s; */
#define SLOT(slots, type, ...) ((type *)slots_need(slots, SLOT_KEY(__VA_ARGS__), sizeof(type)))

/* The same without adding the key: NULL if it is new. */
#define FIND_SLOT(slots, ...) g_hash_table_lookup(slots, SLOT_KEY(__VA_ARGS__))
