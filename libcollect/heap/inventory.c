#include "libcollect/heap/inventory.h"

#include "libcollect/base/kernel.h"
#include "libcollect/base/memory.h"
#include "libcollect/heap/globals.h"
#include "libcollect/heap/inventory_lock.h"
#include "libcollect/heap/small_blocks.h"
#include "libcollect/heap/survey.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/recording.h"

#include <sys/param.h>

/* Blocks that stand for themselves alone. There are half as many accounts. Under a limit on memory there is
 * one for this many bytes that spot can spare. */
#define MOST_NAMED 16384
#define LEAST_NAMED 256
#define SPARE_BYTES_PER_NAMED 1024

static size_t most_named;
static volatile bool is_open;

bool inventory_start(void)
{
    size_t named = MIN(MOST_NAMED, MAX(memory_spare_bytes() / SPARE_BYTES_PER_NAMED, LEAST_NAMED));
    if (!accounts_start(named / 2) || !live_blocks_start() || !objects_start(named))
        return false;
    most_named = named;
    globals_start();
    return true;
}

static void add_global(void *thread, enum holder holder, uint64_t address, uintptr_t start, size_t bytes)
{
    if (bytes < MEASURED_BYTES || !inventory_has_room_for(bytes))
        return;
    uint64_t rise_bytes;
    live_blocks_add(
        &(struct live_block){
            .start = start,
            .bytes = bytes,
            .asked_bytes = bytes,
            .account = accounts_find(
                thread, &(struct memory_holders_key){.holder = holder, .address = address}, false),
            .watch_weight = 1,
            .is_unsure = holder == HOLDER_GLOBAL},
        &rise_bytes);
}

bool inventory_open(struct thread *thread)
{
    is_open = false;
    if (!most_named || !inventory_reset_lock())
        return false;
    objects_remove_all();
    live_blocks_forget_all();
    accounts_open(thread);
    survey_start();
    globals_visit(add_global, thread);
    return is_open = true;
}

bool inventory_has_room_for(size_t bytes)
{
    return live_blocks_totals.exact_blocks < (bytes >= BIG_BYTES ? most_named : most_named / 4 * 3);
}

/* Holds the thread too, if it is profiled. */
static bool open_books(void)
{
    if (!is_open || !*process_active)
        return false;
    if (thread_current)
        thread_hold(thread_current);
    if (inventory_lock())
        return true;
    if (thread_current)
        thread_release(thread_current);
    return false;
}

static void close_books(void)
{
    inventory_unlock();
    if (thread_current)
        thread_release(thread_current);
}

static void name_range(const struct live_block *block)
{
    if (!block->is_sampled && block->account->object.path)
        objects_add(
            (struct object_range){block->start, block->start + block->bytes, &block->account->object});
}

static void drop(struct live_block *block)
{
    if (block->bytes < NAMED_BYTES)
        small_blocks_remove(block->start);
    else
        objects_remove(block->start, &block->account->object);
    live_blocks_remove(block);
}

/* One that was given back unseen, as by an allocator's own functions. */
static void drop_stale(uintptr_t start)
{
    struct live_block *stale = live_blocks_find(start);
    if (stale)
        drop(stale);
}

static void release(struct live_block *block)
{
    if (!block->is_pending)
        survey_before_release(block->asked_bytes);
    survey_end_watch(block);
    drop(block);
}

static void count_allocations(struct account *account, uint64_t blocks)
{
    if (recording_now())
        __atomic_fetch_add(&account->row->allocations, blocks, __ATOMIC_RELAXED);
}

/* Gives it a new size, of which `resident_bytes` are known to be in memory. */
static void set_size(struct live_block *block, uint64_t bytes, uint64_t resident_bytes)
{
    bool is_private = block->account->holder != HOLDER_FILE_MAPPING;
    block->bytes = bytes;
    block->asked_bytes = MAX(block->is_sampled ? block->asked_bytes : 0, bytes);
    block->is_unsure = is_private && bytes >= MEASURED_BYTES;
    block->resident_bytes = !is_private        ? 0
                            : block->is_unsure ? MIN(resident_bytes, block->asked_bytes)
                                               : block->asked_bytes;
}

static uint64_t book_if_pending(uintptr_t start)
{
    struct live_block *block = start ? live_blocks_find(start) : NULL;
    if (!block || !block->is_pending)
        return 0;
    struct live_block booked = *block;
    booked.is_pending = false;
    uint64_t rise_bytes = live_blocks_change(block, &booked);
    if (block->bytes < MEASURED_BYTES)
        survey_begin_watch(block, rise_bytes);
    return rise_bytes;
}

bool inventory_add(struct thread *thread, const struct inventory_entry *entry, uint64_t *rise_bytes)
{
    *rise_bytes = 0;
    if (!open_books())
        return false;
    drop_stale(entry->start);
    uint64_t earlier_rise_bytes = book_if_pending(entry->earlier_sample);
    struct live_block fresh = {.start = entry->start,
                               .asked_bytes = entry->sampled_bytes,
                               .account = accounts_find(thread, &entry->key, entry->bytes >= BIG_BYTES),
                               .is_mapping = entry->is_mapping,
                               .is_sampled = entry->sampled_bytes > 0,
                               .is_pending = entry->blocks > 1};
    set_size(&fresh, entry->bytes, 0);
    if (fresh.resident_bytes)
        fresh.resident_bytes =
            (uint64_t)((unsigned __int128)fresh.asked_bytes * entry->footprint_bytes / entry->bytes);
    count_allocations(fresh.account, entry->blocks);
    fresh.account->row->samples += fresh.is_sampled;
    struct live_block *block = live_blocks_add(&fresh, rise_bytes);
    if (block) {
        name_range(block);
        survey_begin_watch(block, *rise_bytes);
        survey_after_add(block);
    }
    *rise_bytes += earlier_rise_bytes;
    close_books();
    return block;
}

/* Most calls concern no known block, and must not disturb other threads. */
static bool may_be_known(const void *start)
{
    uint32_t begun = inventory_begin_reading();
    return start && (live_blocks_find((uintptr_t)start) || !inventory_end_reading(begun));
}

void inventory_remove(const void *start)
{
    if (!may_be_known(start) || !open_books())
        return;
    struct live_block *block = live_blocks_find((uintptr_t)start);
    if (block)
        release(block);
    close_books();
}

/* Enters part of a mapping that has gone, with its share of the resident pages until the next survey. */
static void keep_part(const struct live_block *whole, uintptr_t low, uintptr_t high)
{
    if (low >= high)
        return;
    struct live_block part = *whole;
    part.start = low;
    part.asked_bytes = (uint64_t)((unsigned __int128)whole->asked_bytes * (high - low) / whole->bytes);
    set_size(&part, high - low,
             (uint64_t)((unsigned __int128)whole->resident_bytes * (high - low) / whole->bytes));
    part.seen_pages = (uint32_t)(part.resident_bytes / kernel_page_bytes());
    uint64_t rise_bytes;
    struct live_block *added = live_blocks_add(&part, &rise_bytes);
    if (added)
        name_range(added);
}

/* Takes the range out of all mappings, and keeps what lies around it. With `keeps_range`, what it had of the
 * first stays too, as a mapping of its own. */
static void cut_mappings(uintptr_t low, uintptr_t high, bool keeps_range)
{
    for (bool is_done = false; !is_done;) {
        struct live_block *block = live_blocks_find(low);
        if (!block || !block->is_mapping)
            block = live_blocks_find_mapping(low, high);
        if (!block)
            return;
        if (!keeps_range) {
            survey_before_release(MIN(block->asked_bytes, high - low));
            survey_end_watch(block);
        }
        struct live_block whole = *block;
        uintptr_t end = whole.start + whole.bytes;
        drop(block);
        keep_part(&whole, whole.start, low);
        keep_part(&whole, high, end);
        if (keeps_range)
            keep_part(&whole, MAX(low, whole.start), MIN(high, end));
        is_done = keeps_range || (whole.start <= low && roundup(end, kernel_page_bytes()) >= high);
    }
}

static void cut_pages(const void *start, size_t bytes, bool keeps_range)
{
    if (!open_books())
        return;
    uintptr_t low = (uintptr_t)start, high = low + roundup(bytes, kernel_page_bytes());
    if (high > low && low % kernel_page_bytes() == 0)
        cut_mappings(low, high, keeps_range);
    close_books();
}

void inventory_unmap(const void *start, size_t bytes)
{
    cut_pages(start, bytes, false);
}

struct live_block *inventory_begin_remap(const void *start, size_t bytes, size_t new_bytes)
{
    cut_pages(start, bytes, true);
    return bytes ? inventory_begin_move(start, new_bytes) : NULL;
}

struct live_block *inventory_begin_move(const void *start, size_t new_bytes)
{
    if (!may_be_known(start) || !open_books())
        return NULL;
    struct live_block *block = live_blocks_find((uintptr_t)start);
    if (block && (block->is_sampled || new_bytes < NAMED_BYTES)) {
        release(block);
        block = NULL;
    } else if (block) {
        if (new_bytes < block->bytes)
            survey_before_release(block->bytes - new_bytes);
        struct live_block moving = *block;
        moving.is_moving = true;
        live_blocks_change(block, &moving);
    }
    close_books();
    return block;
}

uint64_t inventory_end_move(struct live_block *block, const void *start, size_t bytes, uint64_t path)
{
    if (!open_books())
        return 0;
    uint64_t rise_bytes = 0;
    /* A signal handler may have forked meanwhile. */
    if (block->is_moving) {
        struct live_block moved = *block;
        moved.is_moving = false;
        /* Blocks that move too fast to be given a path would keep the map of objects shifting. */
        bool stays_in_map = !start || path || bytes >= BIG_BYTES;
        if (start) {
            moved.start = (uintptr_t)start;
            if (path && block->account->object.path && !block->account->object.label)
                moved.account = accounts_find(
                    thread_current,
                    &(struct memory_holders_key){.holder = block->account->holder, .path = path},
                    bytes >= BIG_BYTES);
            set_size(&moved, bytes, block->resident_bytes);
            count_allocations(moved.account, 1);
            if (moved.start != block->start || !stays_in_map)
                objects_remove(block->start, &block->account->object);
        }
        drop_stale(moved.start);
        rise_bytes = live_blocks_change(block, &moved);
        if (stays_in_map)
            name_range(block);
    }
    close_books();
    return rise_bytes;
}

uint64_t inventory_named_bytes(const void *start)
{
    const struct live_block *block = is_open ? live_blocks_find((uintptr_t)start) : NULL;
    return block && !block->is_sampled ? block->bytes : 0;
}

void inventory_count_call(const void *start)
{
    const struct live_block *block = live_blocks_find((uintptr_t)start);
    struct account *account = block ? __atomic_load_n(&block->account, __ATOMIC_RELAXED) : NULL;
    if (account)
        count_allocations(account, 1);
}

void objects_label(const void *start, size_t bytes, uint64_t label_text)
{
    if (!thread_self() || !label_text || !open_books())
        return;
    struct object_range range = objects_find((uintptr_t)start);
    struct live_block *block = range.object->path ? live_blocks_find(range.low) : NULL;
    if (block && bytes >= block->bytes / 2 && block->account->object.label != label_text) {
        struct account *earlier = block->account;
        struct live_block labelled = *block;
        labelled.account =
            accounts_find(thread_current,
                          &(struct memory_holders_key){
                              .holder = earlier->holder, .path = earlier->object.path, .label = label_text},
                          block->bytes >= BIG_BYTES);
        if (labelled.account->holder != HOLDER_NONE) {
            live_blocks_change(block, &labelled);
            accounts_disown(earlier, block->asked_bytes);
            earlier->row->allocations -= recording_now() && earlier->row->allocations;
            count_allocations(labelled.account, 1);
            name_range(block);
        }
    }
    close_books();
}

static void survey_if_free(void)
{
    if (!is_open || !*process_active || !inventory_try_lock())
        return;
    survey_at_tick();
    inventory_unlock();
}

/* The main thread is flushed only as it or the process ends. */
static void survey_finally(struct thread *thread)
{
    if (thread->number != 0 || !is_open || !inventory_lock())
        return;
    survey_at_end();
    inventory_unlock();
}

static const struct collector_part inventory_part = {.begin_tick = survey_if_free,
                                                     .flush_thread = survey_finally};
REGISTER(collector_parts, inventory_part);
