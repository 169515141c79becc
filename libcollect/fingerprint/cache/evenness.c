#include "libcollect/fingerprint/cache/evenness.h"

#include "profile/tables/ids.h"

/* Lines are judged in stretches that would fill the smallest caches. The usual sample takes one of HASH_PARTS
 * equal parts of the hash's range, and would be perfect if all parts had equally many of a stretch's lines.
 */
#define STRETCHES 4
#define LONGEST_STRETCH_LINES 256
static const unsigned stretch_lines[STRETCHES] = {128, 192, 160, LONGEST_STRETCH_LINES};
#define HASH_PARTS 32

/* The variance of their numbers is about 0.4 along a row, and 6 for lines at random. There the best of many
 * samples gains a third by chance, which says nothing of the lines to come. */
#define EVEN_VARIANCE 0.5
#define CLEAR_GAIN 1.5
#define CANDIDATES 48

#define SEEN_SLOTS (4 * LONGEST_STRETCH_LINES)

struct stretches {
    unsigned count;
    uint32_t places[STRETCHES][LONGEST_STRETCH_LINES];
};

/* Each stretch has the next lines that differ, as an empty cache would take them in. */
static void gather(const struct trace_batch *batch, struct stretches *stretches)
{
    size_t next = 0;
    for (stretches->count = 0; stretches->count < STRETCHES; stretches->count++) {
        uint32_t seen[SEEN_SLOTS] = {0};
        for (unsigned lines = 0; lines < stretch_lines[stretches->count];) {
            if (next == batch->count)
                return;
            /* A call's entry has the place 0, which marks a free slot, and so is passed over. */
            uint32_t place = line_place(batch->addresses[next++] / LINE_BYTES);
            unsigned slot = id_mix(0, place) % SEEN_SLOTS;
            while (seen[slot] && seen[slot] != place)
                slot = (slot + 1) % SEEN_SLOTS;
            if (seen[slot] != place)
                stretches->places[stretches->count][lines++] = seen[slot] = place;
        }
    }
}

static double variance(const struct stretches *stretches, uint32_t multiplier)
{
    int squares = 0;
    for (unsigned stretch = 0; stretch < stretches->count; stretch++) {
        int lines[HASH_PARTS] = {0}, mean = (int)stretch_lines[stretch] / HASH_PARTS;
        for (unsigned i = 0; i < stretch_lines[stretch]; i++)
            lines[stretches->places[stretch][i] * multiplier / (UINT32_MAX / HASH_PARTS + 1)]++;
        for (unsigned part = 0; part < HASH_PARTS; part++)
            squares += (lines[part] - mean) * (lines[part] - mean);
    }
    return (double)squares / (stretches->count * HASH_PARTS);
}

bool evenness_find_better(const struct trace_batch *batch, struct line_sample present, uint64_t *seed)
{
    struct stretches stretches;
    gather(batch, &stretches);
    if (!stretches.count)
        return false;
    double present_variance = variance(&stretches, present.multiplier), least = present_variance;
    for (uint64_t next = *seed, end = next + CANDIDATES; next != end && least > EVEN_VARIANCE; next++) {
        double its_variance = variance(&stretches, line_sample_make(next, present.shift).multiplier);
        if (its_variance < least) {
            least = its_variance;
            *seed = next;
        }
    }
    return CLEAR_GAIN * least < present_variance;
}
