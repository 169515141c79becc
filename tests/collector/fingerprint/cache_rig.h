/* Drives the cache model with made-up traces. It stands in for the translator and the rest of the collector.
 */
#pragma once

#include "libcollect/fingerprint/cache/cache_model.h"
#include "libcollect/fingerprint/code/trace.h"

#include <glib.h>

#define RIG_SITES 32768

/* Site n has the code id n + 1, and starts as a load of 8 bytes. */
struct rig {
    struct thread thread;
    struct cache_model *model;
    GPtrArray *rows[TABLE_COUNT];
    GHashTable *rows_by_key;
    size_t count;
    _Alignas(64) uint64_t addresses[TRACE_BATCH_MAX];
    struct trace_tag tags[TRACE_BATCH_MAX];
    struct trace_site sites[RIG_SITES];
};

/* With a window open. */
struct rig *rig_create(bool full_mode);
void rig_destroy(struct rig *rig);

/* Hands over the batch so far. */
void rig_drain(struct rig *rig);
void rig_end_window(struct rig *rig);

static inline void rig_access_lanes(struct rig *rig, uint32_t site, uint64_t address, uint32_t lanes)
{
    rig->addresses[rig->count] = address;
    rig->tags[rig->count] = trace_tag_make(rig->sites, site, lanes);
    if (++rig->count == TRACE_BATCH_MAX)
        rig_drain(rig);
}

static inline void rig_access(struct rig *rig, uint32_t site, uint64_t address)
{
    rig_access_lanes(rig, site, address, 0);
}

/* The sum of `value` over the rows, each named `row`, for which `condition` holds. */
#define RIG_SUM(rig, table, condition, value)                                      \
    ({                                                                             \
        double sum_ = 0;                                                           \
        for (guint i_ = 0; i_ < (rig)->rows[TABLE_##table]->len; i_++) {           \
            const struct table##_row *row = (rig)->rows[TABLE_##table]->pdata[i_]; \
            sum_ += (condition) ? (double)(value) : 0;                             \
        }                                                                          \
        sum_;                                                                      \
    })
