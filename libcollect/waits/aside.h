/* Work that needs a descriptor, done where the program cannot notice one. Opening a file takes the lowest
 * free number, if only for a moment, and another thread of the program may be counting on that number. */
#pragma once

#include <stdbool.h>

/* Runs `work` in a short-lived thread with descriptors of its own, which are closed when it ends, and waits
 * for it. It must not call libc, and has a small stack. False if it could not be run. Safe in signal
 * handlers. */
bool aside_run(void (*work)(void *), void *argument);
