/* What the keepers of one launch on one node share, so that they read each counter once between them, and
 * divide an interval's energy by the CPU time of all their ranks. Intervals are numbered by the node's clock.
 */
#pragma once

#include "keeper/energy/sensors.h"

/* A counter that could not be read. */
#define NO_READING UINT64_MAX

struct energy_ledger;

/* Never NULL: without shared memory, or with a NULL `launch_id`, the caller has a ledger to itself. */
struct energy_ledger *ledger_join(const char *launch_id, const struct sensors *sensors);
void ledger_leave(struct energy_ledger *ledger);

/* Removes its name, so that nothing stays behind if all keepers are killed. No more can join. */
void ledger_seal(struct energy_ledger *ledger);

/* Readings from the start of `interval` or later; from this moment if `fresh`. Never older than the last. */
void ledger_read(struct energy_ledger *ledger, uint64_t interval, bool fresh, uint64_t readings[MAX_SENSORS]);

/* Adds CPU time, spread evenly over the intervals from `first` to before `end`. */
void ledger_post(struct energy_ledger *ledger, uint64_t first, uint64_t end, uint64_t cpu_ns);

/* What all have posted for those intervals, as far as it is still remembered. */
uint64_t ledger_cpu_ns(struct energy_ledger *ledger, uint64_t first, uint64_t end);
