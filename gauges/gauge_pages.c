#include "gauges/gauge.h"

#include "profile/tables/constants.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Pages are taken and returned in steps of this much. Fewer would be those that were freed last, and are
 * still in the cache. */
#define PAGE_STEP_BYTES ((size_t)1 << 20)

/* Four times what the largest TLBs hold. */
#define TLB_TEST_PAGES 16384

static void fill_step(struct gauge *gauge, struct gauge_buffer buffer, char *step)
{
    size_t page_bytes = sysconf(_SC_PAGESIZE);
    double start_ns = gauge_now_ns();
    for (size_t at = 0; at < PAGE_STEP_BYTES; at += page_bytes)
        *(volatile char *)(step + at) = KERNEL_FILL;
    if (buffer.has_small_pages)
        gauge_end_trial(gauge, PRICE_PAGE_FAULT, start_ns, (double)PAGE_STEP_BYTES / (double)page_bytes);
    memset(step, KERNEL_FILL, PAGE_STEP_BYTES);
}

struct gauge_buffer gauge_map(struct gauge *gauge, size_t bytes, bool wants_huge_pages)
{
    bytes = (bytes + PAGE_STEP_BYTES - 1) / PAGE_STEP_BYTES * PAGE_STEP_BYTES;
    char *start = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        return (struct gauge_buffer){0};
    /* A kernel without huge pages refuses the advice, and has small ones. */
    madvise(start, bytes, wants_huge_pages ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
    struct gauge_buffer buffer = {start, bytes, .has_small_pages = !wants_huge_pages};
    for (size_t at = 0; at < bytes; at += PAGE_STEP_BYTES) {
        if (!gauge_goes_on(gauge)) {
            munmap(start, bytes);
            return (struct gauge_buffer){0};
        }
        fill_step(gauge, buffer, start + at);
    }
    return buffer;
}

void gauge_unmap(struct gauge *gauge, struct gauge_buffer buffer)
{
    double step_pages = (double)PAGE_STEP_BYTES / (double)sysconf(_SC_PAGESIZE);
    for (size_t at = 0; at < buffer.bytes; at += PAGE_STEP_BYTES) {
        double start_ns = gauge_now_ns();
        munmap(buffer.start + at, PAGE_STEP_BYTES);
        if (buffer.has_small_pages)
            gauge_end_trial(gauge, GAUGE_PAGE_RETURN, start_ns, step_pages);
    }
}

static void try_blocks(struct gauge *gauge, unsigned price, const char *start, size_t block_bytes,
                       uint32_t *offsets, unsigned rounds)
{
    gauge_scatter(offsets, TLB_TEST_PAGES, block_bytes);
    for (unsigned round = 0; round < rounds && gauge_goes_on(gauge); round++) {
        double start_ns = gauge_now_ns();
        gauge->kernels.gather(start, offsets, TLB_TEST_PAGES);
        gauge_end_trial(gauge, price, start_ns, TLB_TEST_PAGES);
    }
}

/* Lines in the upper halves of blocks have half of each cache's sets, whatever the size of the blocks. */
void gauge_tlb_misses(struct gauge *gauge, unsigned rounds)
{
    size_t page_bytes = sysconf(_SC_PAGESIZE);
    struct gauge_buffer buffer = gauge_map(gauge, TLB_TEST_PAGES * page_bytes, false);
    uint32_t *offsets = malloc(TLB_TEST_PAGES * sizeof *offsets);
    if (buffer.start && offsets) {
        try_blocks(gauge, PRICE_TLB_MISS, buffer.start, page_bytes, offsets, rounds);
        try_blocks(gauge, GAUGE_TLB_HIT, buffer.start, (size_t)2 * LINE_BYTES, offsets, rounds);
    }
    free(offsets);
    gauge_unmap(gauge, buffer);
}
