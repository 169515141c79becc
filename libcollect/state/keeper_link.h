/* The rank's side of its keeper; segment.h has the protocol. All but keeper_link_prepare() is safe in signal
 * handlers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Finds spot-write and copies the environment, which the program may change later. */
void keeper_link_prepare(void);

/* Starts the keeper unless that has been tried. False, after one line of warning, if it is not running. */
bool keeper_link_start(void);

bool keeper_link_was_started(void);

/* Has the file written, and waits for that for at most `patience_ns`. */
void keeper_link_write(uint64_t patience_ns);

/* Says why the last write failed, if it did and nothing has been said yet. A long job thus tells of a bad
 * folder while there is time to mend it. */
void keeper_link_report_failure(void);

/* Ends the keeper without a file. Another can be started afterwards. */
void keeper_link_dismiss(void);

/* In a forked child. */
void keeper_link_forget(void);

/* The program is about to wait for children of any kind, and must find none of spot's. */
void keeper_link_leave_family(void);
