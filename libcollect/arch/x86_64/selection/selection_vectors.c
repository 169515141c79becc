/* Scans a batch eight entries at a time. */
#include "libcollect/fingerprint/cache/selection.h"

#include <immintrin.h>

/* Not AVX-512: many processors slow their clock after its multiplications, and the program would pay. */
#define AVX2 __attribute__((target("avx2,popcnt")))

/* One shuffle gathers the low halves of eight entries, but leaves them in this order. */
static const uint16_t lane_of_entry[8] = {0, 1, 4, 5, 2, 3, 6, 7};

/* For each set of lanes, its entries in order. */
static _Alignas(16) uint16_t entries_of_lanes[256][8];

static void fill_entries_of_lanes(void)
{
    for (unsigned lanes = 0; lanes < 256; lanes++)
        for (unsigned entry = 0, count = 0; entry < 8; entry++)
            if (lanes >> lane_of_entry[entry] & 1)
                entries_of_lanes[lanes][count++] = (uint16_t)entry;
}

AVX2 static inline __m256i low_halves(const void *entries)
{
    const float *halves = entries;
    return _mm256_castps_si256(_mm256_shuffle_ps(_mm256_loadu_ps(halves), _mm256_loadu_ps(halves + 8), 0x88));
}

AVX2 static inline size_t sign_bits(__m256i lanes)
{
    return (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(lanes));
}

/* Writes eight indexes, wanted or not: a loop over the lanes would be mispredicted. */
AVX2 static inline uint16_t *append_lanes(uint16_t *end, size_t lanes, __m128i first)
{
    _mm_storeu_si128((__m128i *)end, _mm_add_epi16(first, *(const __m128i *)entries_of_lanes[lanes]));
    return end + __builtin_popcountll(lanes);
}

/* Offset and limit are moved by 2^31, since vectors compare only with a sign. */
struct vector_sample {
    __m256i multiplier, offset, limit;
};

AVX2 static inline struct vector_sample spread_sample(struct line_sample sample)
{
    return (struct vector_sample){_mm256_set1_epi32((int)sample.multiplier),
                                  _mm256_set1_epi32((int)(sample.offset ^ 1U << 31)),
                                  _mm256_set1_epi32((int)(UINT32_MAX >> sample.shift ^ 1U << 31))};
}

AVX2 static inline size_t lanes_outside(const struct vector_sample *sample, __m256i lines, __m256i crosses)
{
    __m256i hash = _mm256_add_epi32(_mm256_mullo_epi32(lines, sample->multiplier), sample->offset);
    __m256i last_hash = _mm256_add_epi32(hash, _mm256_and_si256(crosses, sample->multiplier));
    return sign_bits(_mm256_cmpgt_epi32(_mm256_min_epi32(hash, last_hash), sample->limit));
}

static uint32_t count_before(const uint16_t *list, const uint16_t *end, size_t limit)
{
    while (end > list && end[-1] >= limit)
        end--;
    return (uint32_t)(end - list);
}

/* With a `selection` it fills the calls too. */
AVX2 __attribute__((always_inline)) static inline void scan_with_vectors(const struct trace_batch *batch,
                                                                         struct choice *choices,
                                                                         bool has_second,
                                                                         struct selection *selection)
{
    const uint64_t *addresses = batch->addresses;
    const struct trace_tag *tags = batch->tags;
    struct choice *second = has_second ? &choices[1] : choices;
    const struct vector_sample samples[] = {spread_sample(choices->sample), spread_sample(second->sample)};
    uint16_t *ends[] = {choices->indexes, second->indexes}, *calls_end = selection ? selection->calls : NULL;
    const __m256i last_in_line = _mm256_set1_epi32(LINE_BYTES - 1);
    __m128i first = _mm_setzero_si128();
    for (size_t i = 0, count = batch->count; i < count; i += 8) {
        __m256i low = low_halves(addresses + i), last_bytes = _mm256_srai_epi32(low_halves(tags + i), 24);
        __m256i lines = _mm256_srli_epi32(low, __builtin_ctz(LINE_BYTES));
        __m256i crosses = _mm256_cmpgt_epi32(
            _mm256_add_epi32(_mm256_and_si256(low, last_in_line), last_bytes), last_in_line);
        size_t calls = sign_bits(last_bytes), accesses = calls ^ 0xff;
        if (__builtin_expect(selection && calls, 0))
            calls_end = append_lanes(calls_end, calls, first);
        ends[0] = append_lanes(ends[0], accesses & ~lanes_outside(&samples[0], lines, crosses), first);
        if (has_second)
            ends[1] = append_lanes(ends[1], accesses & ~lanes_outside(&samples[1], lines, crosses), first);
        first = _mm_add_epi16(first, _mm_set1_epi16(8));
    }
    choices->count = count_before(choices->indexes, ends[0], batch->count);
    if (has_second)
        second->count = count_before(second->indexes, ends[1], batch->count);
    if (selection)
        selection->call_count = count_before(selection->calls, calls_end, batch->count);
}

AVX2 __attribute__((nonnull)) static void open_with_vectors(struct selection *selection,
                                                            struct choice *choices, unsigned count)
{
    if (count > 1)
        scan_with_vectors(selection->batch, choices, true, selection);
    else
        scan_with_vectors(selection->batch, choices, false, selection);
}

AVX2 static void choose_with_vectors(const struct trace_batch *batch, struct choice *choice)
{
    scan_with_vectors(batch, choice, false, NULL);
}

const struct batch_scans *selection_vector_scans(void)
{
    static const struct batch_scans scans = {open_with_vectors, choose_with_vectors};
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2"))
        return NULL;
    fill_entries_of_lanes(); /* threads that race here write the same values */
    return &scans;
}
