#include "libcollect/fingerprint/cache/selection.h"

#include "profile/tables/ids.h"

#define REPEAT_SITES 64
#define REPEAT_ACCESSES 512

/* The mean size of a bundle is taken from entries this far apart. */
#define BUNDLE_POLL_STEP 31

struct line_sample line_sample_make(uint64_t seed, unsigned shift)
{
    /* A continued fraction of ones and twos is as far from simple fractions as a number can be. */
    uint64_t bits = id_mix(seed, 1), numerator = 1, denominator = 2;
    for (; denominator < UINT64_C(1) << 29; bits >>= 1) {
        uint64_t next = (1 + (bits & 1)) * denominator + numerator;
        numerator = denominator;
        denominator = next;
    }
    return (struct line_sample){(uint32_t)((numerator << 32) / denominator) | 1, (uint32_t)id_mix(seed, 2),
                                shift};
}

static inline bool touches_sample(const struct trace_batch *batch, size_t index, struct line_sample sample)
{
    int last_byte = batch->tags[index].last_byte;
    return line_sample_meets(sample, batch->addresses[index], last_byte) & (last_byte >= 0);
}

static void choose_plainly(const struct trace_batch *batch, struct choice *choice)
{
    uint32_t count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        choice->indexes[count] = (uint16_t)i;
        count += touches_sample(batch, i, choice->sample);
    }
    choice->count = count;
}

static void open_plainly(struct selection *selection, struct choice *choices, unsigned count)
{
    const struct trace_batch *batch = selection->batch;
    selection->call_count = 0;
    for (size_t i = 0; i < batch->count; i++)
        if (batch->tags[i].last_byte < 0)
            selection->calls[selection->call_count++] = (uint16_t)i;
    for (unsigned i = 0; i < count; i++)
        choose_plainly(batch, &choices[i]);
}

static const struct batch_scans plain_scans = {open_plainly, choose_plainly}, *_Atomic scans = &plain_scans;

void selection_use_vectors(bool wanted)
{
    if (wanted && scans != &plain_scans)
        return;
    const struct batch_scans *vector_scans = wanted ? selection_vector_scans() : NULL;
    scans = vector_scans ? vector_scans : &plain_scans;
}

void selection_open(struct selection *selection, const struct trace_batch *batch, struct choice *choices,
                    unsigned count)
{
    selection->batch = batch;
    uint32_t entries = 0, accesses = 0;
    for (size_t i = 0; i < batch->count; i += BUNDLE_POLL_STEP, entries++)
        accesses += 1 + batch->tags[i].followers;
    selection->accesses_per_entry = entries ? (float)accesses / (float)entries : 1;
    scans->open(selection, choices, count);
}

void selection_close(struct selection *selection)
{
    selection->caller_before = selection_caller(selection, (uint32_t)selection->batch->count);
    selection->first_time = selection_time(selection, (uint32_t)selection->batch->count);
    selection->first_entry += selection->batch->count;
    selection->batch = NULL;
}

void selection_choose(const struct selection *selection, struct choice *choice)
{
    scans->choose(selection->batch, choice);
}

void selection_narrow(const struct selection *selection, struct choice *choice, struct line_sample subset)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < choice->count; i++) {
        uint16_t index = choice->indexes[kept] = choice->indexes[i];
        kept += touches_sample(selection->batch, index, subset);
    }
    choice->sample = subset;
    choice->count = kept;
}

void selection_drop_repeats(const struct selection *selection, struct choice *choice)
{
    const struct trace_batch *batch = selection->batch;
    uint64_t seen[REPEAT_SITES] = {0};
    uint32_t kept = 0;
    for (uint32_t i = 0; i < choice->count; i++) {
        uint16_t index = choice->indexes[kept] = choice->indexes[i];
        uint64_t site = batch->tags[index].site;
        uint64_t key = batch->addresses[index] ^ site << 40 ^ (uint64_t)(index / REPEAT_ACCESSES) << 36;
        kept += seen[site % REPEAT_SITES] != key;
        seen[site % REPEAT_SITES] = key;
    }
    choice->count = kept;
}

uint64_t selection_caller(const struct selection *selection, uint32_t index)
{
    uint32_t before = 0;
    for (uint32_t after = selection->call_count; before < after;) {
        uint32_t middle = (before + after) / 2;
        if (selection->calls[middle] < index)
            before = middle + 1;
        else
            after = middle;
    }
    return before ? selection_access(selection, selection->calls[before - 1]).site->code
                  : selection->caller_before;
}

uint64_t selection_lane_bytes(const struct trace_site *site, uint32_t lanes)
{
    uint64_t lane = UINT64_MAX >> (64 - site->lane_bytes), span = 0;
    for (unsigned offset = 0; offset < site->bytes; offset += site->lane_bytes, lanes >>= 1)
        span |= (lane << offset) * (lanes & 1);
    return site->is_packed && span ? UINT64_MAX >> (64 - __builtin_popcountll(span)) : span;
}
