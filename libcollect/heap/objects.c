#include "libcollect/heap/objects.h"

#include "libcollect/base/memory.h"
#include "libcollect/heap/globals.h"
#include "libcollect/heap/small_blocks.h"
#include "libcollect/paths/paths.h"
#include "libcollect/state/recording.h"
#include "libcollect/state/rows.h"

#include <string.h>

#define MAX_RANGES 16384
#define MAX_SITES 8192

/* Allocations from this size on have an allowance of their own and the last quarter of the tables, so that a
 * flood of lesser ones cannot crowd them out. */
#define BIG_BYTES 65536

/* Naming one takes a microsecond or two. A thread may name this many at once, then one in each interval. */
#define ALLOWANCE 8192
#define ALLOWANCE_INTERVAL_NS 1000000

/* A thread that cannot have the lock gives up: its holder may be gone, as in a forked child. */
#define OBJECT_LOCK_TRIES 20000
#define READ_TRIES 4

/* Odd while a thread changes the ranges: it is also their lock. */
_Atomic uint32_t objects_generation;
_Atomic uint16_t objects_filter[1 << OBJECT_FILTER_BITS];
struct object objects_other;
size_t objects_min_bytes = SIZE_MAX;

static struct object stacks = {.id = STACK_OBJECT, .kind = OBJECT_STACK};
static struct object_range *ranges;
static _Atomic size_t range_count;
static struct object *sites;
static uint16_t site_index[2 * MAX_SITES];
static size_t site_count;

/* For lesser and big allocations: when the thread's allowance will be full again. */
static __thread uint64_t allowance_full_ns[2];

bool objects_start(void)
{
    sites = memory_map_spare(MAX_SITES * sizeof *sites, NULL);
    ranges = sites ? memory_map_spare(MAX_RANGES * sizeof *ranges, NULL) : NULL;
    objects_min_bytes = ranges ? NAMED_BYTES : SIZE_MAX;
    return ranges;
}

/* The index of the first range that ends above `address`. */
static size_t search_ranges(const struct object_range *list, size_t count, uintptr_t address)
{
    size_t first = 0;
    while (first < count) {
        size_t middle = (first + count) / 2;
        if (list[middle].high <= address)
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}

bool objects_narrow_range(const struct object_range *list, size_t count, uintptr_t address,
                          struct object_range *found)
{
    size_t index = search_ranges(list, count, address);
    if (index < count && list[index].low <= address) {
        *found = list[index];
        return true;
    }
    if (index < count && list[index].low < found->high)
        found->high = list[index].low;
    if (index > 0 && list[index - 1].high > found->low)
        found->low = list[index - 1].high;
    return false;
}

static bool find_allocation(uintptr_t address, struct object_range *found)
{
    for (int try = 0; try < READ_TRIES; try++) {
        uint32_t before = atomic_load_explicit(&objects_generation, memory_order_acquire);
        struct object_range seen = *found;
        bool is_inside = objects_narrow_range(ranges, range_count, address, &seen);
        atomic_thread_fence(memory_order_acquire);
        if (before % 2 == 0 && before == atomic_load_explicit(&objects_generation, memory_order_relaxed)) {
            *found = seen;
            return is_inside;
        }
    }
    found->low = address;
    found->high = address + 1;
    return false;
}

static bool find_stack(uintptr_t address, struct object_range *found)
{
    FOR_EACH_THREAD (thread) {
        struct object_range stack = {thread->stack_low, thread->stack_high, &stacks};
        if (thread->alive && objects_narrow_range(&stack, 1, address, found))
            return true;
    }
    return false;
}

struct object_range objects_find(uintptr_t address)
{
    struct object_range found = {0, UINTPTR_MAX, &objects_other};
    if (!find_allocation(address, &found) && !globals_find(address, &found))
        find_stack(address, &found);
    return found;
}

static bool lock(void)
{
    for (int try = 0; try < OBJECT_LOCK_TRIES; try++) {
        uint32_t seen = atomic_load_explicit(&objects_generation, memory_order_relaxed);
        if (seen % 2 == 0 && atomic_compare_exchange_weak(&objects_generation, &seen, seen + 1))
            return true;
    }
    return false;
}

static void unlock(void)
{
    atomic_fetch_add_explicit(&objects_generation, 1, memory_order_release);
}

static bool has_room(size_t used, size_t room, bool is_big)
{
    return used < (is_big ? room : room / 4 * 3);
}

static bool take_allowance(bool is_big)
{
    uint64_t now_ns = clock_ns(), *full_ns = &allowance_full_ns[is_big];
    if (*full_ns > now_ns + (uint64_t)ALLOWANCE * ALLOWANCE_INTERVAL_NS)
        return false;
    *full_ns = (*full_ns > now_ns ? *full_ns : now_ns) + ALLOWANCE_INTERVAL_NS;
    return true;
}

static struct object *find_site(uint64_t path, enum object_kind kind, bool is_big)
{
    size_t cells = sizeof site_index / sizeof *site_index, cell = (path >> 1) % cells;
    for (; site_index[cell]; cell = (cell + 1) % cells)
        if (sites[site_index[cell] - 1].path == path)
            return &sites[site_index[cell] - 1];
    if (!has_room(site_count, MAX_SITES, is_big))
        return NULL;
    sites[site_count++] = (struct object){.id = path, .kind = kind, .path = path};
    site_index[cell] = (uint16_t)site_count;
    return &sites[site_count - 1];
}

/* Replaces the ranges that overlap `range` by it, or by nothing if it has no object. */
static void replace_ranges(struct object_range range)
{
    size_t count = range_count, first = search_ranges(ranges, count, range.low), end = first;
    for (; end < count && ranges[end].low < range.high; end++) {
        ranges[end].object->live_bytes -= ranges[end].high - ranges[end].low;
        --*objects_filter_cell(ranges[end].low);
    }
    size_t added = range.object != NULL;
    if (end != first + added)
        memmove(ranges + first + added, ranges + end, (count - end) * sizeof *ranges);
    range_count = count - (end - first) + added;
    if (!added)
        return;
    ranges[first] = range;
    ++*objects_filter_cell(range.low);
    struct object *object = range.object;
    uint64_t bytes = range.high - range.low;
    object->live_bytes += bytes;
    if (bytes > object->bytes)
        object->bytes = bytes;
    if (object->live_bytes > object->most_live_bytes)
        object->most_live_bytes = object->live_bytes;
}

static void book_allocation(struct thread *thread, uint64_t path, uint64_t bytes, uint64_t repeated_bytes)
{
    if (!recording_now())
        return;
    if (!path && !thread->unnamed_allocations)
        thread->unnamed_allocations = ROW(thread, allocations, .path = 0);
    struct allocations_row *row = path ? ROW(thread, allocations, .path = path) : thread->unnamed_allocations;
    row->samples++;
    row->allocations++;
    row->bytes += bytes;
    row->repeated_bytes += repeated_bytes;
}

void objects_add(const void *start, size_t bytes, enum object_kind kind)
{
    struct thread *thread = thread_self();
    bool is_big = bytes >= BIG_BYTES;
    if (!thread || thread->busy || thread->activity != ACTIVITY_WORK)
        return;
    thread_hold(thread);
    bool gets_name = has_room(range_count, MAX_RANGES, is_big) && take_allowance(is_big);
    uint64_t path = gets_name ? paths_here(thread) : 0, new_bytes = bytes;
    if (path && lock()) {
        struct object *site = range_count < MAX_RANGES ? find_site(path, kind, is_big) : NULL;
        uint64_t most_bytes = site ? site->most_live_bytes : 0;
        replace_ranges((struct object_range){(uintptr_t)start, (uintptr_t)start + bytes, site});
        new_bytes = site ? site->most_live_bytes - most_bytes : bytes;
        unlock();
    }
    book_allocation(thread, path, bytes, bytes - new_bytes);
    thread_release(thread);
}

void objects_remove(const void *start, size_t bytes)
{
    struct object_range range = {(uintptr_t)start, (uintptr_t)start + bytes, NULL}, around = range;
    small_blocks_remove(start);
    /* Most calls concern no named memory, and must not disturb other threads. */
    if (!find_allocation(range.low, &around) && around.high == range.high && objects_generation % 2 == 0)
        return;
    struct thread *thread = thread_self();
    if (thread)
        thread_hold(thread);
    if (lock()) {
        replace_ranges(range);
        unlock();
    }
    if (thread)
        thread_release(thread);
}
