#include "tests/collector/fingerprint/cache_rig.h"

#include "libcollect/base/memory.h"
#include "libcollect/heap/globals.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"
#include "libcollect/state/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static volatile bool is_active = true;
volatile bool *process_active = &is_active;
__thread struct thread *thread_current;
struct settings settings;
uint64_t clock_stamp_scale;

/* Time stands still, so that no result depends on the machine's load. */
uint64_t clock_read_ns(clockid_t clock)
{
    (void)clock;
    return 1000000000;
}

void memory_unmap(void *memory, size_t bytes)
{
    munmap(memory, bytes);
}

void *memory_map_spare(size_t bytes, const void *owner)
{
    (void)owner;
    return mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

struct thread *thread_list(void)
{
    return NULL;
}

_Atomic unsigned recording_pauses;

bool globals_find(uintptr_t address, struct object_range *found)
{
    (void)address, (void)found;
    return false;
}

static size_t key_bytes(enum table_id table)
{
    return (table_schemas[table].key_cells - table_schemas[table].scope) * sizeof(uint64_t);
}

static GBytes *name_of(enum table_id table, const void *key)
{
    uint64_t cells[16] = {table};
    memcpy(cells + 1, key, key_bytes(table));
    return g_bytes_new(cells, sizeof cells);
}

void *rows_find(struct thread *thread, enum table_id table, const void *key)
{
    struct rig *rig = (struct rig *)thread;
    const struct table_schema *schema = &table_schemas[table];
    GBytes *name = name_of(table, key);
    uint64_t *row = g_hash_table_lookup(rig->rows_by_key, name);
    if (!row) {
        row = g_new0(uint64_t, schema->row_cells);
        memcpy(row + schema->scope, key, key_bytes(table));
        g_hash_table_insert(rig->rows_by_key, g_bytes_ref(name), row);
        g_ptr_array_add(rig->rows[table], row);
        thread->tables[table].rows++;
    }
    g_bytes_unref(name);
    return row;
}

void *rows_find_known(struct thread *thread, enum table_id table, const void *key)
{
    GBytes *name = name_of(table, key);
    void *row = g_hash_table_lookup(((struct rig *)thread)->rows_by_key, name);
    g_bytes_unref(name);
    return row;
}

struct rig *rig_create(bool full_mode)
{
    struct rig *rig = memory_map_spare(sizeof *rig, NULL);
    static bool has_objects;
    has_objects = has_objects || objects_start(1);
    rig->rows_by_key =
        g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, g_free);
    for (int table = 0; table < TABLE_COUNT; table++)
        rig->rows[table] = g_ptr_array_new();
    for (uint32_t site = 0; site < RIG_SITES; site++)
        rig->sites[site] = (struct trace_site){.code = site + 1, .traits = TRAIT_READ, .bytes = 8};
    thread_current = &rig->thread;
    rig->model = cache_model_create(&rig->thread, full_mode);
    cache_model_begin_window(rig->model, 1);
    return rig;
}

void rig_destroy(struct rig *rig)
{
    for (int table = 0; table < TABLE_COUNT; table++)
        g_ptr_array_unref(rig->rows[table]);
    g_hash_table_unref(rig->rows_by_key);
    munmap(rig, sizeof *rig);
}

void rig_drain(struct rig *rig)
{
    cache_model_consume(rig->model,
                        &(struct trace_batch){rig->addresses, rig->tags, rig->count, false, rig->sites});
    rig->count = 0;
}

void rig_end_window(struct rig *rig)
{
    rig_drain(rig);
    cache_model_end_window(rig->model);
}
