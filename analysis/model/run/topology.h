/* The topology of a node, from the XML in an untrusted profile. */
#pragma once

#include <hwloc.h>

/* NULL unless hwloc accepts the text. */
hwloc_topology_t topology_from_xml(const char *xml);
