#include "libcollect/heap/objects.h"

#include "libcollect/base/memory.h"
#include "libcollect/heap/globals.h"

#include <string.h>

#define READ_TRIES 4

/* Odd while a thread changes the ranges. */
_Atomic uint32_t objects_generation;
struct object objects_other;

static struct object stacks = {.id = STACK_OBJECT, .kind = OBJECT_STACK};
static struct object_range *ranges;
static _Atomic size_t range_count;
static size_t most_ranges;

bool objects_start(size_t most)
{
    ranges = memory_map_spare(most * sizeof *ranges, NULL);
    most_ranges = ranges ? most : 0;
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

/* Puts `added`, or nothing if that is NULL, in the place of the ranges from `first` up to `end`. */
static void replace_ranges(size_t first, size_t end, const struct object_range *added)
{
    size_t count = range_count, kept = first + (added != NULL);
    objects_generation++;
    if (end != kept)
        memmove(ranges + kept, ranges + end, (count - end) * sizeof *ranges);
    if (added)
        ranges[first] = *added;
    range_count = kept + (count - end);
    objects_generation++;
}

void objects_add(struct object_range range)
{
    size_t first = search_ranges(ranges, range_count, range.low), end = first;
    while (end < range_count && ranges[end].low < range.high)
        end++;
    if (end > first || range_count < most_ranges)
        replace_ranges(first, end, &range);
}

void objects_remove(uintptr_t start, const struct object *object)
{
    size_t index = search_ranges(ranges, range_count, start);
    if (index < range_count && ranges[index].low == start && ranges[index].object == object)
        replace_ranges(index, index + 1, NULL);
}

void objects_remove_all(void)
{
    /* In a forked child, a thread that is gone may have been changing them. */
    range_count = 0;
    objects_generation = (objects_generation | 1) + 1;
}
