#include "keeper/rank/interval_sums.h"

#include <glib.h>

void interval_sums_start(struct interval_sums *sums, const struct segment *segment)
{
    *sums = (struct interval_sums){.start_ns = segment->start_ns,
                                   .start_boot_ns = segment->start_boot_ns,
                                   .width_ns = NARROWEST_INTERVAL_NS};
}

/* Takes any time in the interval for its id. */
static void put(struct interval_sums *sums, struct interval_sum added)
{
    uint64_t slot = (added.interval - (sums->start_ns & -sums->width_ns)) / sums->width_ns;
    struct interval_sum *sum = &sums->all[MIN(slot, TIMELINE_INTERVALS - 1)];
    sum->interval = interval_at(added.interval, sums->width_ns);
    sum->measured_ns += added.measured_ns;
    sum->amount += added.amount;
    sum->peak = MAX(sum->peak, added.peak);
}

static void widen(struct interval_sums *sums, uint64_t width_ns)
{
    sums->width_ns = width_ns;
    for (size_t i = 0; i < TIMELINE_INTERVALS; i++) {
        struct interval_sum moved = sums->all[i];
        sums->all[i] = (struct interval_sum){0};
        if (moved.interval)
            put(sums, moved);
    }
}

void interval_sums_add(struct interval_sums *sums, uint64_t from_ns, uint64_t until_ns, double amount,
                       uint64_t reading)
{
    uint64_t offset_ns = sums->start_ns - sums->start_boot_ns;
    uint64_t at_ns = MAX(from_ns, sums->start_boot_ns) + offset_ns, end_ns = until_ns + offset_ns;
    if (at_ns >= end_ns)
        return;
    if (interval_width_for(sums->start_ns, end_ns) > sums->width_ns)
        widen(sums, interval_width_for(sums->start_ns, end_ns));
    for (uint64_t part_ns; at_ns < end_ns; at_ns += part_ns) {
        part_ns = MIN(sums->width_ns - at_ns % sums->width_ns, end_ns - at_ns);
        put(sums, (struct interval_sum){at_ns, part_ns, at_ns + part_ns == end_ns ? reading : 0,
                                        amount * (double)part_ns / (double)(until_ns - from_ns)});
    }
}
