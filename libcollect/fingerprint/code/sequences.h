/* Restartable sequences: code that the kernel abandons if the thread is preempted or signalled in it, and on
 * which per-CPU data relies. The kernel knows one by its address, so a copy would not be restarted. */
#pragma once

#include "libcollect/state/modules.h"

/* Stands before each abort handler. It is what glibc, librseq and tcmalloc register on x86. */
#define SEQUENCE_SIGNATURE 0x53053053U

/* Whether `pc` may be in one. The first call for a module searches it. Safe in signal handlers. */
bool sequences_hold(const struct module *module, uintptr_t pc);
