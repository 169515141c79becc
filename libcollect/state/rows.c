#include "libcollect/state/rows.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/protocol/segment.h"
#include "profile/tables/ids.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/shm.h>

/* Only the pages that hold rows cost memory. */
#define LARGEST_SEGMENT_BYTES (512U << 20)
#define SMALLEST_SEGMENT_BYTES (1U << 20)
#define STRICT_SEGMENT_BYTES (32U << 20) /* where the kernel does not overcommit */
#define PARTS_OF_SHARE 6
#define SHRUNK_ROOM_BYTES (512U << 10)
#define LARGEST_CHUNK_BYTES 32768U
#define FIRST_INDEX_SLOTS 1024U
#define TEXT_SLOTS 16384U
#define SHORT_TEXT_BYTES 250
#define CUT_MARK "..."
#define SPARE_PARTS 4 /* only the first of so many parts of the segment has room to spare */

/* Separate cache lines are not enough between threads' rows, since prefetchers take the neighbouring ones. */
#define CHUNK_STEP_BYTES 1024U

static struct segment *segment;
static int segment_id = -1;
static _Atomic uint64_t *stored_texts;

/* Takes what even the segment has no room for. */
static uint64_t lost_row[2048];

struct segment *rows_segment(void)
{
    return segment;
}

int rows_segment_id(void)
{
    return segment_id;
}

static struct segment *attach_segment(size_t bytes)
{
    long id = KERNEL(shmget, IPC_PRIVATE, bytes + ROWS_SEGMENT_MARK, IPC_CREAT | SHM_NORESERVE | 0600);
    if (id < 0)
        return NULL;
    long address = KERNEL(shmat, id);
    KERNEL(shmctl, id, IPC_RMID);
    if (address < 0)
        return NULL;
    KERNEL(madvise, address, bytes, MADV_DONTDUMP);
    memory_adopt((void *)address, bytes + ROWS_SEGMENT_MARK);
    segment_id = id;
    return (struct segment *)address;
}

void rows_abandon(void)
{
    /* One that was abandoned before, and found no successor, has no size. */
    if (segment && segment->size_bytes) {
        size_t used_bytes = segment->used_bytes;
        uint64_t mask = kernel_block_signals();
        memory_unmap(segment, segment->size_bytes);
        KERNEL(mmap, segment, used_bytes, PROT_READ | PROT_WRITE,
               MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
        kernel_set_signal_mask(mask);
    }
    if (stored_texts)
        memory_clear(stored_texts, TEXT_SLOTS * sizeof *stored_texts);
}

void rows_shrink(bool keeps_share)
{
    uint64_t bytes = MAX(segment->used_bytes / 7 * 8 + SHRUNK_ROOM_BYTES,
                         keeps_share ? memory_share_bytes / PARTS_OF_SHARE : 0);
    if (bytes >= segment->size_bytes)
        return;
    segment->size_bytes = bytes;
    /* One more chunk may be claimed by a thread that has read the old size. */
    memory_shorten(segment, MAX(bytes, segment->used_bytes) + 4 * LARGEST_CHUNK_BYTES);
}

static size_t affordable_bytes(void)
{
    size_t bytes = memory_share_bytes / PARTS_OF_SHARE;
    char policy[4];
    bool is_strict =
        kernel_read_file("/proc/sys/vm/overcommit_memory", policy, sizeof policy) > 0 && *policy == '2';
    return is_strict && bytes > STRICT_SEGMENT_BYTES ? STRICT_SEGMENT_BYTES : bytes;
}

bool rows_create(void)
{
    /* A seccomp filter that allows making a segment and not removing it, as man's does, would leave it for
     * ever. */
    if (KERNEL(shmctl, -1, IPC_RMID) != -EINVAL)
        return false;
    size_t most_bytes = affordable_bytes();
    if (!stored_texts)
        stored_texts = memory_map(TEXT_SLOTS * sizeof *stored_texts);
    for (size_t bytes = LARGEST_SEGMENT_BYTES; stored_texts && bytes >= SMALLEST_SEGMENT_BYTES; bytes /= 2) {
        if (bytes > most_bytes && bytes > SMALLEST_SEGMENT_BYTES)
            continue;
        struct segment *created = attach_segment(bytes);
        if (!created)
            continue;
        created->magic = SEGMENT_MAGIC;
        created->layout = segment_layout();
        created->size_bytes = bytes;
        created->used_bytes = offsetof(struct segment, chunks);
        segment = created;
        return true;
    }
    return false;
}

/* Ordinary rows leave the last part of the segment to texts and to the rows that say that it is full. */
static struct chunk *claim_chunk(uint32_t table, uint32_t thread, size_t payload_bytes, bool essential)
{
    size_t step = essential ? LINE_BYTES : CHUNK_STEP_BYTES;
    size_t bytes = (sizeof(struct chunk) + payload_bytes + step - 1) & -step;
    uint64_t offset = segment->used_bytes;
    do {
        size_t size_bytes = segment->size_bytes;
        if (offset + bytes > size_bytes - (essential ? 0 : size_bytes / 8))
            return NULL;
    } while (!atomic_compare_exchange_weak(&segment->used_bytes, &offset, offset + bytes));
    struct chunk *chunk = (struct chunk *)((char *)segment + offset);
    chunk->table = table;
    chunk->thread = thread;
    atomic_store_explicit(&chunk->size_bytes, bytes, memory_order_release);
    return chunk;
}

static size_t own_key_cells(const struct table_schema *schema)
{
    return schema->key_cells - schema->scope;
}

/* `key` is NULL for the "other" row. */
static uint64_t *append_row(struct thread *thread, enum table_id id, const void *key)
{
    const struct table_schema *schema = &table_schemas[id];
    struct thread_table *table = &thread->tables[id];
    size_t row_bytes = schema->row_cells * sizeof(uint64_t);
    struct chunk *chunk = table->chunk;
    if (!chunk || sizeof *chunk + (chunk->rows + 1) * row_bytes > chunk->size_bytes) {
        size_t rows = 1 + (table->rows * row_bytes < LARGEST_CHUNK_BYTES ? table->rows
                                                                         : LARGEST_CHUNK_BYTES / row_bytes);
        chunk = claim_chunk(id, thread->number, (key ? rows : 1) * row_bytes, !key || id == TABLE_overflows);
        if (!chunk)
            return NULL;
        table->chunk = chunk;
    }
    uint64_t *row = chunk->cells + chunk->rows * schema->row_cells;
    for (size_t i = 0; key && i < own_key_cells(schema); i++)
        // NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): the schema gives the size of the key
        row[schema->scope + i] = ((const uint64_t *)key)[i];
    atomic_store_explicit(&chunk->rows, chunk->rows + 1, memory_order_release);
    return row;
}

/* The slot that holds the row with this key, or the empty one where it belongs. */
static uint32_t *find_slot(const struct thread_table *table, const struct table_schema *schema,
                           const uint64_t *key)
{
    size_t cells = own_key_cells(schema);
    uint64_t hash = 0;
    for (size_t i = 0; i < cells; i++)
        // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): likewise
        hash = (hash ^ (hash >> 29) ^ key[i]) * 0x9e3779b97f4a7c15U;
    for (uint32_t at = hash >> 36;; at++) {
        uint32_t *slot = &table->index[at & table->index_mask];
        if (!*slot)
            return slot;
        const uint64_t *other = (const uint64_t *)segment + *slot + schema->scope;
        size_t same = 0;
        while (same < cells && other[same] == key[same])
            same++;
        if (same == cells)
            return slot;
    }
}

static bool grow_index(struct thread_table *table, const struct table_schema *schema)
{
    uint32_t *old = table->index;
    size_t old_slots = old ? table->index_mask + 1 : 0;
    size_t slots = old ? 2 * old_slots : FIRST_INDEX_SLOTS;
    uint32_t *index = memory_map(slots * sizeof *index);
    if (!index)
        return false;
    table->index = index;
    table->index_mask = slots - 1;
    for (size_t i = 0; i < old_slots; i++)
        if (old[i])
            *find_slot(table, schema, (const uint64_t *)segment + old[i] + schema->scope) = old[i];
    memory_unmap(old, old_slots * sizeof *old);
    return true;
}

void *rows_other(struct thread *thread, enum table_id id)
{
    struct thread_table *table = &thread->tables[id];
    if (!table->other) {
        uint64_t *row = append_row(thread, id, NULL);
        table->other = row ? row : lost_row;
        if (own_key_cells(&table_schemas[id]) && id != TABLE_overflows) {
            uint64_t mask = kernel_block_signals();
            ROW(thread, overflows, .table = rows_text(table_schemas[id].name))->threads = 1;
            kernel_set_signal_mask(mask);
        }
    }
    return table->other;
}

void *rows_find(struct thread *thread, enum table_id id, const void *key)
{
    const struct table_schema *schema = &table_schemas[id];
    struct thread_table *table = &thread->tables[id];
    if (!own_key_cells(schema) || (!table->index && !grow_index(table, schema)))
        return rows_other(thread, id);
    uint32_t *slot = find_slot(table, schema, key);
    if (*slot)
        return (uint64_t *)segment + *slot;
    if (table->rows >= schema->max_rows)
        return rows_other(thread, id);
    if (table->rows > table->index_mask / 2) {
        if (!grow_index(table, schema))
            return rows_other(thread, id);
        slot = find_slot(table, schema, key);
    }
    uint64_t *row = append_row(thread, id, key);
    if (!row)
        return rows_other(thread, id);
    table->rows++;
    *slot = row - (uint64_t *)segment;
    return row;
}

void *rows_find_known(struct thread *thread, enum table_id id, const void *key)
{
    const struct thread_table *table = &thread->tables[id];
    uint32_t offset = table->index ? *find_slot(table, &table_schemas[id], key) : 0;
    return offset ? (uint64_t *)segment + offset : NULL;
}

void *rows_claim_spare(struct thread *thread, enum table_id id, size_t rows)
{
    size_t bytes = rows * table_schemas[id].row_cells * sizeof(uint64_t);
    if (segment->used_bytes + bytes > segment->size_bytes / SPARE_PARTS)
        return NULL;
    struct chunk *chunk = claim_chunk(id, thread->number, bytes, false);
    if (!chunk)
        return NULL;
    atomic_store_explicit(&chunk->rows, rows, memory_order_release);
    return chunk->cells;
}

uint64_t rows_text(const char *text)
{
    size_t length = strlen(text);
    uint64_t id = text_id(text, length);
    for (uint32_t probe = 0; id && probe < TEXT_SLOTS; probe++) {
        uint64_t found = 0;
        if (atomic_compare_exchange_strong(&stored_texts[(id + probe) % TEXT_SLOTS], &found, id)) {
            struct chunk *chunk = claim_chunk(CHUNK_TEXT, 0, length, true);
            if (!chunk)
                break;
            memcpy(chunk->cells, text, length);
            atomic_store_explicit(&chunk->rows, length, memory_order_release);
            return id;
        }
        if (found == id)
            return id;
    }
    return 0;
}

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

uint64_t rows_short_text(const char *text, size_t length)
{
    char start[SHORT_TEXT_BYTES + sizeof CUT_MARK];
    size_t kept = MIN(length, SHORT_TEXT_BYTES);
    while (kept && kept < length && continues_character(text[kept]))
        kept--;
    memcpy(start, text, kept);
    stpcpy(start + kept, kept < length ? CUT_MARK : "");
    return rows_text(start);
}

void rows_note(struct thread *thread, const char *topic, const char *message)
{
    uint64_t mask = kernel_block_signals();
    ROW(thread, notes, .topic = rows_text(topic), .message = rows_text(message));
    kernel_set_signal_mask(mask);
}
