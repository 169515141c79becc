/* The callbacks that a program has set before Kokkos::initialize().
 *
 * Loading a tool overwrites them all, and the tools interface has no way to ask for them. So spot notes which
 * of the zeroed words of Kokkos's file hold an address of code, and sees which ones the loading has changed.
 * That needs no symbol. */
#pragma once

#include "libcollect/state/modules.h"

/* Before Kokkos stores the first of spot's callbacks. */
void earlier_callbacks_save(const struct module *module);

/* After the last: chains each to the callback of spot's that took its place, or else puts it back. */
void earlier_callbacks_recover(void);
