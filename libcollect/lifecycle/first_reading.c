/* On a node with a readable energy counter, holds the program back until its keeper has read that once, so
 * that the energy of its first milliseconds is not lost. */
#include "libcollect/base/kernel.h"
#include "libcollect/protocol/segment.h"
#include "libcollect/protocol/sensor_paths.h"
#include "libcollect/state/keeper_link.h"
#include "libcollect/state/parts.h"
#include "libcollect/state/rows.h"

#include <fcntl.h>
#include <unistd.h>

#define PATIENCE_NS 1000000000U
#define READING_POLL_NS 500000

static bool has_readable_counter(void)
{
    static const char *const usual_counters[] = {"class/powercap/intel-rapl:0/energy_uj",
                                                 "cray/pm_counters/energy"};
    long root = KERNEL(openat, AT_FDCWD, sysfs_root(), O_PATH | O_CLOEXEC);
    if (root < 0)
        return false;
    bool found = false;
    for (size_t i = 0; i < sizeof usual_counters / sizeof *usual_counters; i++)
        found |= KERNEL(faccessat, root, usual_counters[i], R_OK) == 0;
    KERNEL(close, root);
    return found;
}

static void start_process(void)
{
    if (!keeper_link_was_started() || !has_readable_counter())
        return;
    uint64_t deadline_ns = clock_ns() + PATIENCE_NS;
    while (rows_segment()->keeper_state == KEEPER_STARTING && clock_ns() < deadline_ns)
        KERNEL(nanosleep, &(struct timespec){.tv_nsec = READING_POLL_NS});
}

static const struct collector_part first_reading_part = {.start_process = start_process};
REGISTER(collector_parts, first_reading_part);
