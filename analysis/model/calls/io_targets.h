/* What the calls on a path worked on. */
#pragma once

#include "analysis/model/run/report.h"

/* For a sample or a wait inside one of libc's calls on a descriptor: the io_calls.path of that call. Else 0.
 */
uint64_t io_target_path(struct report *report, uint64_t path);
