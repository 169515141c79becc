/* The one lock of the accounts, the live blocks and the map of objects. A profiled thread takes it only while
 * held. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* False if the thread has it already, as in a signal handler, or if its holder seems to be gone for good. */
bool inventory_lock(void);
bool inventory_try_lock(void);
void inventory_unlock(void);

/* What is read between these two is right if the second is true. */
uint32_t inventory_begin_reading(void);
bool inventory_end_reading(uint32_t begun);

/* In a forked child. False if it was forked by a signal handler that interrupted the holder. */
bool inventory_reset_lock(void);
