/* Each thread's rows of `timeline_times` and `timeline_work`, which double in width as the run goes on.
 *
 * Times are of clock_ns(). Call these with signals blocked or postponed; `thread` may be another one at the
 * process's end. They leave errno and the floating-point state alone. */
#pragma once

#include "libcollect/state/thread.h"

/* Spreads the sums evenly over the recorded part of the time from `from_ns` to `until_ns`. */
void timeline_add_time(struct thread *thread, const struct timeline_times_row *amounts, uint64_t from_ns,
                       uint64_t until_ns);

void timeline_add_work(struct thread *thread, const struct timeline_work_row *amounts, uint64_t at_ns);

/* Whether an interval has ended in that time. */
bool timeline_has_turned(uint64_t from_ns, uint64_t until_ns);
