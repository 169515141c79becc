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

/* Two for each that has shown growth, so that they last while half of the blocks stay. */
#define FREE_SAMPLES_FOR_GROWTH 2
#define MOST_FREE_SAMPLES 64

/* A burst must not make one gap as long as all that follows it. */
#define MOST_GAP_GROWTH 4

/* Call paths fill the profile. Once samples have added this many, each costs more and none is free. */
#define MOST_ADDED_PATHS 2048
#define DEAR_SAMPLE_FACTOR 16

/* The gap that keeps the thread's samples to what it earns, at the pace of the last gap. */
static uint64_t paced_gap_bytes(struct block_sampling *sampling, struct block_sampler *sampler,
                                uint64_t now_ns)
{
    bool is_dear = sampling->added_paths > MOST_ADDED_PATHS;
    if (sampler->free_samples && !is_dear) {
        sampler->free_samples--;
        return 0;
    }
    sampling->paid_ns = MAX(sampling->paid_ns, now_ns) + SAMPLE_PRICE_NS * (is_dear ? DEAR_SAMPLE_FACTOR : 1);
    uint64_t wanted_ns = (sampling->paid_ns - now_ns) / MOST_OWED_SAMPLES;
    uint64_t taken_ns = MAX(now_ns - sampler->sampled_ns, wanted_ns / MOST_GAP_GROWTH + 1);
    return MIN((uint64_t)((unsigned __int128)sampler->gap_bytes * wanted_ns / taken_ns), UINT64_C(1) << 48);
}

uint64_t block_sampling_take(struct thread *thread, struct block_sampler *sampler, uint64_t estimated_bytes)
{
    struct block_sampling *sampling = &thread->block_sampling;
    uint64_t now_ns = clock_ns(), bytes = sampler->gap_bytes,
             beyond_bytes = -(uint64_t)sampler->countdown_bytes;
    uint64_t paced_bytes = paced_gap_bytes(sampling, sampler, now_ns);
    uint64_t mean_bytes = MAX(paced_bytes, MAX(LEAST_GAP_BYTES, estimated_bytes / SAMPLES_OF_LIVE_BYTES));
    /* By chance, or gaps could keep step with a loop that allocates in several places, or with threads that
     * all do the same. */
    sampler->gap_bytes = mean_bytes / 2 + id_mix(++sampling->draws, thread->number) % mean_bytes;
    /* A block that covers the next gap too stands for all of itself. */
    if (beyond_bytes > sampler->gap_bytes) {
        bytes += beyond_bytes;
        beyond_bytes = 0;
    }
    sampler->countdown_bytes = (int64_t)(sampler->gap_bytes - beyond_bytes);
    sampler->sampled_ns = now_ns;
    return bytes;
}

void block_sampling_note_growth(struct block_sampler *sampler)
{
    sampler->free_samples = MIN(sampler->free_samples + FREE_SAMPLES_FOR_GROWTH, MOST_FREE_SAMPLES);
}
