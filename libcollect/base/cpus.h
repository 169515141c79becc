/* Where a thread may run. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Writes a list such as "0-3,8". False if the thread has gone or the list does not fit. Safe in a signal
 * handler. */
bool cpus_of_thread(pid_t tid, char *text, size_t size);
