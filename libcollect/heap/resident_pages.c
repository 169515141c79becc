#include "libcollect/heap/resident_pages.h"

#include "libcollect/base/kernel.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/state/rows.h"

#include <sys/param.h>
#include <sys/prctl.h>

/* The kernel is asked about a window of pages at a time. */
#define WINDOW_PAGES 4096
#define MOST_WINDOWS 4096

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

/* Where the windows do not cover the range, each lies in the middle of its part. */
static uint64_t measure(uintptr_t start, size_t bytes, size_t window_pages, size_t most_windows)
{
    if (!can_ask() || !bytes)
        return bytes;
    size_t page_bytes = kernel_page_bytes();
    uintptr_t first = start / page_bytes, end = (start + bytes - 1) / page_bytes + 1;
    size_t part_pages = MAX(window_pages, howmany(end - first, most_windows));
    uint64_t asked = 0, resident = 0;
    for (uintptr_t page = first; page < end; page += part_pages) {
        size_t part = MIN(part_pages, end - page), pages = MIN(window_pages, part);
        long count = count_resident(page + (part - pages) / 2, pages);
        asked += pages;
        resident += count > 0 ? (uint64_t)count : 0;
    }
    return asked ? (uint64_t)((unsigned __int128)bytes * resident / asked) : 0;
}

uint64_t resident_pages_bytes(uintptr_t start, size_t bytes)
{
    return measure(start, bytes, WINDOW_PAGES, MOST_WINDOWS);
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
