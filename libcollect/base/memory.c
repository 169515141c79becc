#include "libcollect/base/memory.h"

#include "libcollect/base/kernel.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>

/* With huge pages, touching a sparse table of this size or more would cost all of it. */
#define SPARSE_TABLE_BYTES (128U << 10)

/* spot's share is one in this many bytes. Half of it is for threads and a third may be spare, which leaves a
 * sixth for libspot.so and the segment. */
#define SHARE_PARTS 32
#define THREAD_PARTS 2
#define SPARE_PARTS 3

/* A thread's signal stack, unwinder and first tables, with those for OpenMP. */
#define THREAD_BYTES (224U << 10)

/* An allocator may ask the kernel for this much more than it was asked for. */
#define ALLOCATOR_STEP_BYTES (128U << 20)

struct mapping {
    _Atomic uintptr_t low; /* 0 in a free entry */
    _Atomic size_t bytes;
    const void *_Atomic owner;
    bool is_spare, is_adopted;
};

/* Entries never move, and the list only grows. */
struct mapping_list {
    struct mapping mappings[127];
    struct mapping_list *_Atomic next;
};

#define FOR_EACH_MAPPING(each)                                                 \
    for (struct mapping_list *list_ = &first_list; list_; list_ = list_->next) \
        for (struct mapping * (each) = list_->mappings; (void *)(each) != &list_->next; (each)++)

_Atomic size_t memory_share_bytes = SIZE_MAX;

static struct mapping_list first_list;
static _Atomic size_t taken_bytes, spare_taken_bytes;
static _Atomic bool avoids_locks;

static size_t whole_pages(size_t bytes)
{
    size_t page_bytes = kernel_page_bytes();
    return roundup(bytes, page_bytes);
}

static void *map_pages(size_t bytes)
{
    /* A mapping that grows keeps the flags that it has. */
    size_t first_bytes = avoids_locks ? 1 : bytes;
    long memory =
        KERNEL(mmap, 0, first_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1);
    if (memory > 0 && first_bytes != bytes) {
        long first = memory;
        KERNEL(munlock, first, first_bytes);
        if ((memory = KERNEL(mremap, first, first_bytes, bytes, MREMAP_MAYMOVE)) < 0)
            KERNEL(munmap, first, first_bytes);
    }
    if (memory < 0)
        return NULL;
    if (bytes >= SPARSE_TABLE_BYTES)
        KERNEL(madvise, memory, bytes, MADV_NOHUGEPAGE);
    return (void *)memory;
}

static struct mapping_list *next_list(struct mapping_list *list)
{
    struct mapping_list *none = NULL, *added = list->next ? NULL : map_pages(sizeof *added);
    if (added) {
        added->mappings[0] =
            (struct mapping){(uintptr_t)added, whole_pages(sizeof *added), NULL, false, false};
        if (!atomic_compare_exchange_strong(&list->next, &none, added))
            KERNEL(munmap, added, sizeof *added);
    }
    return list->next;
}

static bool enter(void *memory, size_t bytes, const void *owner, bool is_spare, bool is_adopted)
{
    for (struct mapping_list *list = &first_list; list; list = next_list(list)) {
        for (struct mapping *entry = list->mappings; (void *)entry != &list->next; entry++) {
            uintptr_t none = 0;
            if (entry->low || !atomic_compare_exchange_strong(&entry->low, &none, (uintptr_t)memory))
                continue;
            entry->is_spare = is_spare;
            entry->is_adopted = is_adopted;
            entry->bytes = bytes;
            entry->owner = owner;
            return true;
        }
    }
    return false;
}

static void repay(size_t bytes, bool is_spare)
{
    taken_bytes -= bytes;
    spare_taken_bytes -= is_spare ? bytes : 0;
}

/* What a thread needs is never refused, since half of it would give wrong figures: see memory_has_room_for().
 */
static bool afford(size_t bytes, bool is_spare)
{
    taken_bytes += bytes;
    if (!is_spare || atomic_fetch_add(&spare_taken_bytes, bytes) + bytes <= memory_share_bytes / SPARE_PARTS)
        return true;
    repay(bytes, is_spare);
    return false;
}

static void *map(size_t bytes, const void *owner, bool is_spare)
{
    bytes = whole_pages(bytes);
    if (!afford(bytes, is_spare))
        return NULL;
    void *memory = map_pages(bytes);
    if (memory && enter(memory, bytes, owner, is_spare, false))
        return memory;
    if (memory)
        KERNEL(munmap, memory, bytes);
    repay(bytes, is_spare);
    return NULL;
}

void *memory_map(size_t bytes)
{
    return map(bytes, NULL, false);
}

void *memory_map_spare(size_t bytes, const void *owner)
{
    return map(bytes, owner, true);
}

void memory_adopt(const void *memory, size_t bytes)
{
    if (enter((void *)memory, whole_pages(bytes), NULL, false, true))
        taken_bytes += whole_pages(bytes);
}

static void unmap_entry(struct mapping *entry)
{
    uintptr_t low = entry->low;
    size_t bytes = entry->bytes;
    repay(bytes, entry->is_spare);
    entry->owner = NULL;
    entry->bytes = 0;
    entry->low = 0;
    KERNEL(munmap, low, bytes);
}

static struct mapping *entry_of(const void *memory)
{
    FOR_EACH_MAPPING (entry)
        if (entry->low == (uintptr_t)memory)
            return entry;
    return NULL;
}

void memory_unmap(void *memory, size_t bytes)
{
    struct mapping *entry = memory ? entry_of(memory) : NULL;
    if (entry)
        unmap_entry(entry);
    else if (memory)
        KERNEL(munmap, memory, bytes);
}

void memory_release(const void *owner)
{
    FOR_EACH_MAPPING (entry)
        if (entry->owner == owner)
            unmap_entry(entry);
}

void memory_shorten(void *memory, size_t bytes)
{
    struct mapping *entry = entry_of(memory);
    size_t old_bytes = entry ? entry->bytes : 0;
    bytes = whole_pages(bytes);
    if (bytes >= old_bytes || !atomic_compare_exchange_strong(&entry->bytes, &old_bytes, bytes))
        return;
    KERNEL(munmap, (char *)memory + bytes, old_bytes - bytes);
    repay(old_bytes - bytes, entry->is_spare);
}

void memory_clear(void *memory, size_t bytes)
{
    /* Pages that mlock() has pinned cannot be given back. */
    if (KERNEL(madvise, memory, bytes, MADV_DONTNEED) < 0)
        __builtin_memset(memory, 0, bytes);
}

static size_t less(size_t bytes, size_t part_bytes)
{
    return bytes > part_bytes ? bytes - part_bytes : 0;
}

size_t memory_spare_bytes(void)
{
    return less(memory_share_bytes / SPARE_PARTS, spare_taken_bytes);
}

bool memory_has_room_for(size_t threads)
{
    return threads * THREAD_BYTES <= memory_share_bytes / THREAD_PARTS;
}

size_t memory_taken_bytes(void)
{
    return taken_bytes;
}

struct memory_use memory_of_process(void)
{
    enum {
        SIZE,
        DATA = 5,
        FIELDS
    };
    char text[160] = "", *at = text;
    uint64_t pages[FIELDS];
    kernel_read_file("/proc/self/statm", text, sizeof text);
    for (int field = 0; field < FIELDS; field++)
        pages[field] = strtoull(at, &at, 10);
    return (struct memory_use){pages[SIZE] * kernel_page_bytes(), pages[DATA] * kernel_page_bytes()};
}

static size_t left_under(int resource)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    KERNEL(prlimit64, 0, resource, 0, &limit);
    if (limit.rlim_cur == RLIM_INFINITY)
        return SIZE_MAX;
    struct memory_use use = memory_of_process();
    return less(limit.rlim_cur, less(resource == RLIMIT_AS ? use.mapped_bytes : use.data_bytes, taken_bytes));
}

/* What the program would have left without spot; SIZE_MAX without a limit. */
static size_t left_bytes(void)
{
    size_t of_address_space = left_under(RLIMIT_AS), of_data = left_under(RLIMIT_DATA);
    return MIN(of_address_space, of_data);
}

bool memory_follow_limits(void)
{
    size_t left = left_bytes();
    memory_share_bytes = left == SIZE_MAX ? left : left / SHARE_PARTS;
    return taken_bytes <= memory_share_bytes;
}

bool memory_is_in_the_way(size_t wanted_bytes)
{
    size_t left = left_bytes();
    return left != SIZE_MAX && wanted_bytes <= left &&
           wanted_bytes + ALLOCATOR_STEP_BYTES + taken_bytes > left;
}

struct memory_range memory_next_range(uintptr_t address)
{
    struct memory_range next = {UINTPTR_MAX, UINTPTR_MAX};
    FOR_EACH_MAPPING (entry) {
        struct memory_range range = {entry->low, entry->low + entry->bytes};
        if (range.low && range.high > address && range.low < next.low)
            next = range;
    }
    return next;
}

uint64_t memory_sum(uint64_t (*measure)(uintptr_t low, size_t bytes))
{
    uint64_t sum = 0;
    FOR_EACH_MAPPING (entry) {
        uintptr_t low = entry->low;
        size_t bytes = entry->bytes;
        sum += low && bytes && !entry->is_adopted ? measure(low, bytes) : 0;
    }
    return sum;
}

void memory_avoid_locks(void)
{
    avoids_locks = true;
}
