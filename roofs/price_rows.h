/* Measures the prices, and writes them as rows of a platform file. */
#pragma once

#include <glib.h>
#include <hwloc.h>

/* On the first of `cpus`, and between it and the second. A price that cannot be measured gets no row. */
void price_rows_measure(hwloc_topology_t topology, const GPtrArray *cpus, GString *rows);
