/* What the calls on a path worked on. */
#pragma once

#include "analysis/model/run/report.h"

/* For a sample or a wait inside one of libc's calls on a descriptor: the io_calls.path of that call. Else 0.
 */
uint64_t io_target_path(struct report *report, uint64_t path);

/* The kind that those calls spent most time on; IO_UNKNOWN if it is in no such call. MPI's own calls have no
 * path, and so no kind. */
enum io_kind io_target_kind(struct report *report, uint64_t path);

/* Whether it is in a call on a socket, a pipe or a terminal, and so waits for somebody else and not for
 * storage. */
bool io_target_is_peer(struct report *report, uint64_t path);
