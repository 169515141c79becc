/* The callbacks that spot gives Kokkos. Each passes its event on to the next tool, if there is one. */
#pragma once

#include <stdbool.h>

/* Forgets the next tool. `when_loaded` is called once Kokkos has taken all callbacks, before any event. */
void tool_events_start(void (*when_loaded)(void));

/* What Kokkos should have for the callback of this name, in place of `next`, which may be NULL. */
void *tool_events_chain(const char *name, void *next);

/* If `callback` is one of spot's, makes it pass its events on to `next`. */
bool tool_events_chain_after(const void *callback, void *next);
