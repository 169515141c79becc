/* Measures prices on the calling thread's core. Each is the fastest of several trials, which are so short
 * that most escape preemption. Calls add trials to those before. Needs only libc and libm. */
#pragma once

#include "gauges/arch/kernels.h"

/* What is timed beside the prices. */
enum {
    GAUGE_TLB_HIT = PRICE_COUNT, /* the loads of PRICE_TLB_MISS, when they lie on few pages */
    GAUGE_PAGE_RETURN,
    GAUGE_TIMED_COUNT
};

struct gauge {
    struct price_kernels kernels;
    bool (*must_stop)(void *context); /* asked between trials; may be NULL */
    void *context;
    bool has_stopped;
    double clock_ns; /* what reading the clock adds to a trial */
    struct {
        double fastest_ns; /* for one operation */
        unsigned count;
    } trials[GAUGE_TIMED_COUNT];
};

struct gauge gauge_create(bool (*must_stop)(void *context), void *context);

/* 0 if it had too few trials. */
double gauge_price_ns(const struct gauge *gauge, enum price price);

/* All prices that need no memory. A round has one trial of each, and takes about 0.1 ms. */
void gauge_core(struct gauge *gauge, unsigned rounds);

/* Data for a cache that is well inside it and well beyond the one before, which is 0 for the first. */
double gauge_bytes_to_test(double share_bytes, double nearer_bytes);

/* A level with prices of its own. Added to a price of the second level, it gives the same price of this one.
 */
enum gauge_level {
    GAUGE_L2,
    GAUGE_L3,
    GAUGE_MEMORY
};

/* A buffer in pages of its own, each of whose bytes is KERNEL_FILL. */
struct gauge_buffer {
    char *start; /* NULL if there was no memory, or the gauge has stopped */
    size_t bytes;
    bool has_small_pages;
};

/* With small pages, these two also measure PRICE_PAGE_FAULT. Huge pages may keep the caller waiting while the
 * kernel makes room for them. */
struct gauge_buffer gauge_map(struct gauge *gauge, size_t bytes, bool wants_huge_pages);
void gauge_unmap(struct gauge *gauge, struct gauge_buffer buffer);

/* The four prices of a level, on the first `bytes` of the buffer. */
void gauge_level(struct gauge *gauge, enum gauge_level level, struct gauge_buffer buffer, size_t bytes,
                 unsigned rounds);

/* Those of memory but the write-back, on the first GAUGE_FLUSHED_BYTES of the buffer, which are flushed
 * from the caches. Does nothing on a processor that cannot. */
#define GAUGE_FLUSHED_BYTES ((size_t)4 << 20)
void gauge_flushed_memory(struct gauge *gauge, struct gauge_buffer buffer, unsigned rounds);

/* Maps 16,384 pages for the while. */
void gauge_tlb_misses(struct gauge *gauge, unsigned rounds);

/* For the parts of the gauge, and for trials of the caller's own. */
double gauge_now_ns(void);
bool gauge_goes_on(struct gauge *gauge);
void gauge_end_trial(struct gauge *gauge, unsigned price, double start_ns, double operations);

/* One line in each of `count` blocks, in no order. It is in the block's upper half, if that has lines. */
void gauge_scatter(uint32_t *offsets, size_t count, size_t block_bytes);
