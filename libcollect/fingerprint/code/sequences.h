/* Restartable sequences: code that the kernel abandons if the thread is preempted or signalled in it, and on
 * which per-CPU data relies. The kernel knows one by its address, so a copy would not be restarted. */
#pragma once

#include "libcollect/state/modules.h"

/* Whether `pc` may be in one. The first call for a module searches it. Safe in signal handlers. */
bool sequences_hold(const struct module *module, uintptr_t pc);
