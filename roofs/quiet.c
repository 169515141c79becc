#include "roofs/quiet.h"

#include "common/node_load.h"

#include <glib.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

/* One rival for the CPU leaves a half. The slowest of many threads leaves well under all of it. */
#define MIN_OWN_SHARE 0.8

/* Others may use this many CPUs, or this share of a large node's. */
#define QUIET_OTHERS_CPUS 0.25
#define QUIET_OTHERS_SHARE 0.05

#define MIN_SECOND_SHARE 0.75

/* Since some moment in the past. */
static struct quiet_stretch read_clocks(void)
{
    struct timespec own;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &own);
    return (struct quiet_stretch){.wall_s = (double)g_get_monotonic_time() / G_USEC_PER_SEC,
                                  .others_cpu_s =
                                      node_busy_s() - (double)own.tv_sec - (double)own.tv_nsec / 1e9,
                                  .node_cpus = (unsigned)sysconf(_SC_NPROCESSORS_ONLN)};
}

struct quiet_stretch quiet_begin(void)
{
    return read_clocks();
}

void quiet_end(struct quiet_stretch *stretch)
{
    struct quiet_stretch now = read_clocks();
    stretch->wall_s = now.wall_s - stretch->wall_s;
    stretch->others_cpu_s = now.others_cpu_s - stretch->others_cpu_s;
}

const char *quiet_disturbance(const struct quiet_stretch *stretch)
{
    if (stretch->others_cpu_s >
        fmax(QUIET_OTHERS_CPUS, QUIET_OTHERS_SHARE * stretch->node_cpus) * stretch->wall_s)
        return "other programs kept the node busy";
    if (stretch->trials_cpu_s < MIN_OWN_SHARE * stretch->trials_wall_s)
        return "the threads had to wait for their CPUs";
    return NULL;
}

void quiet_add_repeat(struct quiet_repeats *repeats, double rate)
{
    repeats->second = fmax(repeats->second, fmin(repeats->best, rate));
    repeats->best = fmax(repeats->best, rate);
}

bool quiet_repeats_agree(const struct quiet_repeats *repeats)
{
    return repeats->second >= MIN_SECOND_SHARE * repeats->best;
}
