#include "keeper/resident_sizes.h"

/* The keeper wakes this often anyway. */
#define LONGEST_READING_SPACING_NS 500000000U

uint64_t resident_sizes_due_ns(const struct resident_sizes *sizes)
{
    return sizes->read_ns +
           CLAMP(sizes->sums.width_ns / 2, NARROWEST_INTERVAL_NS, LONGEST_READING_SPACING_NS);
}

void resident_sizes_note(struct resident_sizes *sizes, uint64_t bytes, uint64_t now_ns)
{
    if (bytes && sizes->bytes) {
        double mean_kib = (double)(bytes + sizes->bytes) / 2 / 1024;
        interval_sums_add(&sizes->sums, sizes->read_ns, now_ns,
                          mean_kib * (double)(now_ns - sizes->read_ns) / 1e6, bytes);
    }
    sizes->read_ns = now_ns;
    sizes->bytes = bytes;
}

void resident_sizes_report(const struct resident_sizes *sizes, struct run *run, uint64_t rank)
{
    for (const struct interval_sum *sum = sizes->sums.all; sum < sizes->sums.all + TIMELINE_INTERVALS; sum++)
        if (sum->measured_ns >= 1000) {
            /* The two are rounded alike, or a short time would give a wrong mean. */
            uint64_t measured_us = sum->measured_ns / 1000;
            double kib_ms = sum->amount * (double)(measured_us * 1000) / (double)sum->measured_ns;
            ADD_ROW(run, timeline_memory, .rank = rank, .interval = sum->interval, .measured_us = measured_us,
                    .resident_kib_ms = (uint64_t)(kib_ms + 0.5), .peak_bytes = sum->peak);
        }
}
