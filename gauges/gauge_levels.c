#include "gauges/gauge.h"

#include "profile/tables/constants.h"

#include <math.h>
#include <unistd.h>

/* A stream's trial takes at most this much of the data, and the next trial the next part. */
#define SPAN_BYTES ((size_t)16 << 20)

/* Scattered loads take so many lines of a window, whose pages every second-level TLB holds. They lie far
 * enough apart to defeat prefetchers, unless the data is small. */
#define SCATTERED_LINES 1024
#define WINDOW_BYTES ((size_t)1 << 20)

struct scattered_lines {
    size_t window_bytes, count;
    uint32_t offsets[SCATTERED_LINES];
};

/* A cache that is hardly larger than the one before holds what that one evicts, so their sizes add up. */
double gauge_bytes_to_test(double share_bytes, double nearer_bytes)
{
    if (nearer_bytes == 0)
        return share_bytes / 2;
    return share_bytes >= 4 * nearer_bytes ? fmin(share_bytes / 2, 4 * nearer_bytes)
                                           : nearer_bytes + share_bytes / 2;
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return *state >> 32;
}

void gauge_scatter(uint32_t *offsets, size_t count, size_t block_bytes)
{
    uint64_t state = 1;
    size_t lines = block_bytes / LINE_BYTES, lower_lines = lines / 2;
    for (size_t i = 0; i < count; i++) {
        size_t line = lower_lines + next_random(&state) % (lines - lower_lines);
        size_t place = next_random(&state) % (i + 1);
        offsets[i] = place < i ? offsets[place] : 0;
        offsets[place] = i * block_bytes + line * LINE_BYTES;
    }
}

static void choose_lines(struct scattered_lines *lines, size_t window_bytes)
{
    size_t all = window_bytes / LINE_BYTES;
    lines->window_bytes = window_bytes;
    lines->count = all < SCATTERED_LINES ? all / 8 * 8 : SCATTERED_LINES;
    gauge_scatter(lines->offsets, lines->count, all / lines->count * LINE_BYTES);
}

static void try_scattered(struct gauge *gauge, enum price price, scatter_kernel kernel, const char *window,
                          const struct scattered_lines *lines)
{
    /* Brings the pages into the TLB, and the offsets into the cache. */
    size_t page_bytes = sysconf(_SC_PAGESIZE);
    for (size_t at = 0; at < lines->window_bytes; at += page_bytes)
        (void)*(const volatile char *)(window + at);
    for (size_t i = 0; i < lines->count; i += LINE_BYTES / sizeof *lines->offsets)
        (void)*(const volatile uint32_t *)&lines->offsets[i];
    double start_ns = gauge_now_ns();
    kernel(window, lines->offsets, lines->count);
    gauge_end_trial(gauge, price, start_ns, (double)lines->count);
}

static void try_stream(struct gauge *gauge, enum price price, void (*kernel)(void *, size_t, long),
                       char *span, size_t bytes)
{
    double start_ns = gauge_now_ns();
    kernel(span, bytes, 1);
    gauge_end_trial(gauge, price, start_ns, (double)bytes / LINE_BYTES);
}

/* The trials go round the data, so that each meets the part which was touched longest ago. A whole pass comes
 * before them: until then the caches hold other lines, and owe other write-backs. */
void gauge_level(struct gauge *gauge, enum gauge_level level, struct gauge_buffer buffer, size_t bytes,
                 unsigned rounds)
{
    size_t spans = (bytes + SPAN_BYTES - 1) / SPAN_BYTES;
    size_t span_bytes = spans ? bytes / spans / KERNEL_BLOCK_BYTES * KERNEL_BLOCK_BYTES : 0;
    if (!span_bytes || !buffer.start || bytes > buffer.bytes || !gauge_goes_on(gauge))
        return;
    struct scattered_lines lines;
    choose_lines(&lines, span_bytes / 4 < WINDOW_BYTES ? span_bytes / 4 : WINDOW_BYTES);
    gauge->kernels.read(buffer.start, spans * span_bytes, 1);
    for (unsigned round = 0; round < rounds && gauge_goes_on(gauge); round++) {
        try_stream(gauge, PRICE_L2_STREAM + level, gauge->kernels.read,
                   buffer.start + round % spans * span_bytes, span_bytes);
        /* The starts of two of the next span's streams. */
        const char *next = buffer.start + (round + 1) % spans * span_bytes;
        try_scattered(gauge, PRICE_L2_MISS + level, gauge->kernels.gather, next, &lines);
        try_scattered(gauge, PRICE_L2_LATENCY + level, gauge->kernels.chase, next + span_bytes / 2, &lines);
    }
    if (gauge_goes_on(gauge))
        gauge->kernels.change(buffer.start, spans * span_bytes, 1);
    for (unsigned round = 0; round < rounds && gauge_goes_on(gauge); round++)
        try_stream(gauge, PRICE_L2_WRITEBACK + level, gauge->kernels.change,
                   buffer.start + round % spans * span_bytes, span_bytes);
}

void gauge_flushed_memory(struct gauge *gauge, struct gauge_buffer buffer, unsigned rounds)
{
    if (!gauge->kernels.flush || !buffer.start || buffer.bytes < GAUGE_FLUSHED_BYTES)
        return;
    struct scattered_lines lines;
    choose_lines(&lines, WINDOW_BYTES);
    for (unsigned round = 0; round < rounds && gauge_goes_on(gauge); round++) {
        gauge->kernels.flush(buffer.start, GAUGE_FLUSHED_BYTES);
        try_scattered(gauge, PRICE_MEMORY_MISS, gauge->kernels.gather, buffer.start, &lines);
        try_scattered(gauge, PRICE_MEMORY_LATENCY, gauge->kernels.chase, buffer.start + WINDOW_BYTES, &lines);
        gauge->kernels.flush(buffer.start, 2 * WINDOW_BYTES);
        try_stream(gauge, PRICE_MEMORY_STREAM, gauge->kernels.read, buffer.start, GAUGE_FLUSHED_BYTES);
    }
}
