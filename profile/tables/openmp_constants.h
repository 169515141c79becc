/* The numbers in the tables of OpenMP. */
#pragma once

/* openmp_constructs.kind */
enum construct_kind {
    CONSTRUCT_OTHER,
    CONSTRUCT_BARRIER,    /* explicit, or at the end of a worksharing construct */
    CONSTRUCT_REGION_END, /* the barrier that closes a region; its code is the region's */
    CONSTRUCT_LOOP,
    CONSTRUCT_SECTIONS,
    CONSTRUCT_SINGLE,
    CONSTRUCT_LOCK,
    CONSTRUCT_CRITICAL,
    CONSTRUCT_ATOMIC, /* one that the runtime implements with a lock */
    CONSTRUCT_ORDERED,
    CONSTRUCT_TASK,
    CONSTRUCT_TASKWAIT, /* or the end of a taskgroup */
    CONSTRUCT_KIND_COUNT
};
