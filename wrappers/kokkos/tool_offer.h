/* Becomes Kokkos's tool without a change to the environment.
 *
 * Kokkos reads its tool's name with getenv(), opens that, and takes each callback with dlsym(). spot answers
 * those calls of Kokkos's, and no others: with libspot.so if no tool is named, and in any case with callbacks
 * that pass each event on to the tool which Kokkos would have had. */
#pragma once

#include "libcollect/base/dynamic.h"

/* For each file, before its constructors run. spot need not have started. */
void tool_offer_prepare(const struct dynamic *file);
