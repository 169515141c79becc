/* Where the working threads were bound, against each node's topology. */
#pragma once

#include "analysis/model/run/report.h"

/* The threads of a node that may run only within one set of CPUs, if they outnumber its cores. */
struct crowd {
    const char *host;
    char *cpu_list;
    unsigned threads, cpus, cores;
    unsigned node_threads, node_cores;
    unsigned unused_cores;             /* of the node: those that no thread of the run may use */
    double wall_s, cpu_s, preempted_s; /* summed over the threads */
};

/* Owns its struct crowd. Looks at all ranks, since they compete whichever one the user selects. */
GPtrArray *placement_find_crowds(struct report *report);

/* The working threads to each cache of this level, from 1, on the node with most of them. 0 if unknown. */
double placement_cache_sharers(struct report *report, unsigned level);

/* The most CPUs that one of the selected working threads may run on. 0 if unknown. */
int placement_widest_binding(const struct report *report);

/* By how many some threads outnumber the CPUs and the cores that they may use, summed over the nodes. */
struct surplus {
    unsigned over_cpus, over_cores;
};

/* `threads` is a set of rows of the table threads, or NULL for all that work. */
struct surplus placement_surplus(struct report *report, GHashTable *threads);
