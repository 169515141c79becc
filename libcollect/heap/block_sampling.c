#include "libcollect/heap/block_sampling.h"

#include "profile/tables/ids.h"

#include <sys/param.h>

/* At best, a site with a tenth of the live bytes has 400 samples or more, and is good to 4 %. */
#define LEAST_GAP_BYTES 16384
#define SAMPLES_OF_LIVE_BYTES 4096

/* A sample takes a microsecond or two, and is earned in this time. The time between samples grows with the
 * debt, until at this many they come as fast as they are earned. */
#define SAMPLE_PRICE_NS UINT64_C(4000000)
#define MOST_OWED_SAMPLES 1024
#define REFUNDED_PARTS 64

/* A burst must not make one gap as long as all that follows it. */
#define MOST_GAP_GROWTH 4

/* Call paths fill the profile. Once samples have added this many, a thousand times the bytes take only 900
 * more. */
#define MOST_ADDED_PATHS 2048
#define SPARSE_SAMPLES 128

static uint64_t mean_gap_bytes(const struct block_sampler *sampler, uint64_t now_ns, uint64_t estimated_bytes)
{
    uint64_t wanted_ns = (sampler->paid_ns - now_ns) / MOST_OWED_SAMPLES;
    uint64_t taken_ns = MAX(now_ns - sampler->sampled_ns, wanted_ns / MOST_GAP_GROWTH + 1);
    uint64_t paced_bytes = (uint64_t)((unsigned __int128)sampler->gap_bytes * wanted_ns / taken_ns);
    uint64_t least_bytes = MAX(LEAST_GAP_BYTES, estimated_bytes / SAMPLES_OF_LIVE_BYTES);
    if (sampler->added_paths > MOST_ADDED_PATHS)
        least_bytes = MAX(least_bytes, sampler->passed_bytes / SPARSE_SAMPLES);
    return MIN(MAX(paced_bytes, least_bytes), UINT64_C(1) << 48);
}

uint64_t block_sampling_take(struct block_sampler *sampler, uint32_t thread_number, uint64_t estimated_bytes)
{
    uint64_t now_ns = clock_ns(), bytes = sampler->gap_bytes,
             beyond_bytes = -(uint64_t)sampler->countdown_bytes;
    sampler->paid_ns = MAX(sampler->paid_ns, now_ns) + SAMPLE_PRICE_NS;
    uint64_t mean_bytes = mean_gap_bytes(sampler, now_ns, estimated_bytes);
    /* By chance, or gaps could keep step with a loop that allocates in several places, or with threads that
     * all do the same. */
    sampler->gap_bytes = mean_bytes / 2 + id_mix(sampler->passed_bytes, thread_number) % mean_bytes;
    /* A block that covers the next gap too stands for all of itself. */
    if (beyond_bytes > sampler->gap_bytes) {
        bytes += beyond_bytes;
        beyond_bytes = 0;
    }
    sampler->countdown_bytes = (int64_t)(sampler->gap_bytes - beyond_bytes);
    sampler->passed_bytes += bytes + 1;
    sampler->sampled_ns = now_ns;
    return bytes;
}

void block_sampling_refund(struct block_sampler *sampler)
{
    uint64_t owed_ns = sampler->paid_ns - MIN(sampler->paid_ns, sampler->sampled_ns + SAMPLE_PRICE_NS);
    sampler->paid_ns = sampler->sampled_ns + owed_ns - owed_ns / REFUNDED_PARTS;
}
