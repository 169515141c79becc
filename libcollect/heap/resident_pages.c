#include "libcollect/heap/resident_pages.h"

#include "libcollect/base/kernel.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/rows.h"

#include <sys/param.h>
#include <sys/prctl.h>

/* The kernel is asked about a window of pages at a time. */
#define WINDOW_PAGES 4096
#define MOST_WINDOWS (EXACT_RESIDENT_BYTES / WINDOW_PAGES / SMALLEST_PAGE_BYTES)

#define GLANCE_WINDOWS 4
#define GLANCE_WINDOW_PAGES (EXACT_GLANCE_BYTES / GLANCE_WINDOWS / SMALLEST_PAGE_BYTES)

#define LOWEST_BITS UINT64_C(0x0101010101010101)

/* -1 unless all of them are mapped. */
static long count_resident(uintptr_t first_page, size_t pages)
{
    static uint64_t states[WINDOW_PAGES / sizeof(uint64_t)];
    size_t words = howmany(pages, sizeof *states), page_bytes = kernel_page_bytes();
    states[words - 1] = 0;
    if (KERNEL(mincore, first_page * page_bytes, pages * page_bytes, states) != 0)
        return -1;
    long count = 0;
    for (size_t i = 0; i < words; i++)
        count += (long)((states[i] & LOWEST_BITS) * LOWEST_BITS >> 56);
    return count;
}

static bool can_ask(void)
{
    return rows_segment()->page_inquiry == PAGE_INQUIRY_WORKS;
}

void resident_pages_start(void)
{
    if (KERNEL(prctl, PR_GET_SECCOMP) == 0)
        rows_segment()->page_inquiry = count_resident((uintptr_t)rows_segment() / kernel_page_bytes(), 1) < 0
                                           ? PAGE_INQUIRY_FAILS
                                           : PAGE_INQUIRY_WORKS;
}

bool resident_pages_can_answer(void)
{
    return rows_segment()->page_inquiry != PAGE_INQUIRY_UNTRIED;
}

void resident_pages_stop_waiting(void)
{
    int32_t untried = PAGE_INQUIRY_UNTRIED;
    atomic_compare_exchange_strong(&rows_segment()->page_inquiry, &untried, PAGE_INQUIRY_FAILS);
}

static uint64_t count_in_window(uintptr_t first_page, size_t pages)
{
    long count = count_resident(first_page, pages);
    return count > 0 ? (uint64_t)count : 0;
}

/* The resident pages from `low` up to `high`, from the counts of the windows that start at both. If just one
 * is empty, what is in use ends in between, as in an arena that is filled from one side. */
static uint64_t count_between(uintptr_t low, uint64_t low_count, uintptr_t high, uint64_t high_count,
                              size_t window_pages)
{
    uint64_t count = 0;
    while (!low_count != !high_count && high - low >= 2 * window_pages) {
        uintptr_t middle = low + (high - low) / window_pages / 2 * window_pages;
        uint64_t middle_count = count_in_window(middle, window_pages);
        if (!middle_count == !low_count) {
            count += (middle - low) * low_count / window_pages;
            low = middle;
            low_count = middle_count;
        } else {
            count += (high - middle) * middle_count / window_pages;
            high = middle;
            high_count = middle_count;
        }
    }
    return count + (high - low) * low_count / window_pages;
}

static uint64_t measure(uintptr_t start, size_t bytes, size_t window_pages, size_t most_windows)
{
    if (!can_ask() || !bytes)
        return bytes;
    size_t page_bytes = kernel_page_bytes();
    uintptr_t first = start / page_bytes, end = (start + bytes - 1) / page_bytes + 1;
    size_t windows = (end - first) / window_pages, odd_pages = (end - first) % window_pages;
    uint64_t resident = odd_pages ? count_in_window(end - odd_pages, odd_pages) : 0;
    if (windows) {
        size_t part_pages = howmany(windows, most_windows) * window_pages;
        uintptr_t last = end - odd_pages - window_pages;
        uint64_t count = count_in_window(first, window_pages);
        for (uintptr_t page = first; page < last; page += part_pages) {
            uintptr_t next = MIN(page + part_pages, last);
            uint64_t next_count = count_in_window(next, window_pages);
            resident += count_between(page, count, next, next_count, window_pages);
            count = next_count;
        }
        resident += count;
    }
    return (uint64_t)((unsigned __int128)bytes * resident / (end - first));
}

uint64_t resident_pages_bytes(uintptr_t start, size_t bytes)
{
    return measure(start, bytes, bytes > EXACT_RESIDENT_BYTES ? GLANCE_WINDOW_PAGES : WINDOW_PAGES,
                   MOST_WINDOWS);
}

uint64_t resident_pages_glance(uintptr_t start, size_t bytes)
{
    return measure(start, bytes, GLANCE_WINDOW_PAGES, GLANCE_WINDOWS);
}

uint64_t resident_pages_of_own(uintptr_t start, size_t bytes)
{
    return can_ask() ? resident_pages_bytes(start, bytes) : 0;
}

uint64_t resident_pages_of_stack(uintptr_t low, uintptr_t high)
{
    size_t page_bytes = kernel_page_bytes();
    uintptr_t first = howmany(low, page_bytes), end = high / page_bytes;
    uint64_t resident = 0;
    for (size_t window_pages = WINDOW_PAGES; can_ask() && window_pages && end > first;) {
        size_t pages = MIN(window_pages, end - first);
        long count = count_resident(end - pages, pages);
        if (count < 0) {
            window_pages = pages / 4;
        } else {
            resident += (uint64_t)count;
            end -= pages;
        }
    }
    return resident * page_bytes;
}
