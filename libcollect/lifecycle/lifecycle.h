/* Starts and ends the profile of the process. */
#pragma once

#include "profile/tables/schema.h"

/* Starts the collector unless that has been tried. For wrappers that may run before libspot's constructor. */
void lifecycle_start(void);

/* Has the file written and waits for it. Safe in a signal handler. Recording goes on except after
 * ENDING_EXIT. */
void lifecycle_end(enum ending ending, int signal);

/* Ends the profile here, with this constant sentence, and makes no system call of spot's own from then on.
 * If there are other threads, signals still pass through spot, which takes rt_sigprocmask and getpid. */
void lifecycle_withdraw(const char *reason);
bool lifecycle_has_withdrawn(void);

/* Undoes lifecycle_end(ENDING_EXEC) when the exec has failed. */
void lifecycle_continue(void);
