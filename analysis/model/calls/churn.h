/* The time that goes to memory which is freed and allocated again: docs/call-paths.md has the method. */
#pragma once

#include "analysis/model/calls/allocation_sites.h"

/* Huge pages take few faults, but in a second the kernel clears about this much of them. */
#define CLEARING_BYTES_PER_S 4e9

struct churn_site {
    const struct allocation_site *site;
    double time_s;
};

/* CPU time, summed over the ranks and threads that the report keeps. */
struct churn {
    double pages_s; /* in the kernel, which takes pages back and faults them in again */
    double calls_s; /* in the allocator's own code */
    double page_faults, samples;
    GHashTable *thread_s; /* from slots_create(): the two times together, as a double for each thread */
    GArray *sites; /* struct churn_site, most time first; empty in the modes that count no allocations */
    uint64_t release_code, release_path; /* the program's call that spends most on giving memory back, or 0 */
};

const struct churn *report_churn(struct report *report);
