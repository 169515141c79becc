/* The callbacks that spot gives Kokkos. Each passes its event on to the next tool, if there is one.
 *
 * If the program later replaces one of them, spot takes back the others at its next event: half of a pair
 * would give wrong times, and the program's callbacks are owed Kokkos's fences. */
#pragma once

#include "libcollect/state/modules.h"

/* Kokkos_Profiling_EventSet, which has kept its layout since 3.4. */
struct kokkos_callbacks {
    void *all[275];
};

/* Forgets the next tool. `when_loaded` is called once the Kokkos in `module` has taken all callbacks. */
void tool_events_start(const struct module *module, void (*when_loaded)(void));

/* What Kokkos should have for the callback of this name, in place of `next`, which may be NULL. */
void *tool_events_chain(const char *name, void *next);

/* If `callback` is one of spot's, makes it pass its events on to `next`. */
bool tool_events_chain_after(const void *callback, void *next);

/* Puts spot's callbacks in front of those in the set. */
void tool_events_chain_all(struct kokkos_callbacks *callbacks);

/* Looks where Kokkos has stored them. Loading a tool does that anyway. */
void tool_events_watch(void);
