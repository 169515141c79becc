/* Becomes Kokkos's tool without a change to the environment.
 *
 * Kokkos reads its tool's name with getenv(), opens that, and takes each callback with dlsym(). spot meets
 * those calls of Kokkos's, and no others. If no tool is named, it answers libspot.so. Before 3.7 an answer
 * would stop a program that names a tool in another way, so there it sets its callbacks through Kokkos's own
 * function. A tool that Kokkos loads gets each event from spot's callbacks. */
#pragma once

#include "libcollect/base/dynamic.h"

/* For each file, before its constructors run. spot need not have started. */
void tool_offer_prepare(const struct dynamic *file);
