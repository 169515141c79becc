/* The numbers in the tables of named regions. */
#pragma once

/* No named region of a checked run lies deeper. */
#define MAX_NAMED_REGION_DEPTH 128

enum named_region_kind {
    NAMED_BY_PROGRAM,    /* spot_begin() */
    NAMED_KOKKOS_REGION, /* Kokkos::Profiling::pushRegion() */
    NAMED_KOKKOS_KERNEL, /* parallel_for, parallel_reduce or parallel_scan */
    NAMED_OTHERS         /* all those of one parent for which there was no room */
};
