/* Whether a measurement had the machine to itself. */
#pragma once

#include <stdbool.h>

/* What happened over one stretch of measuring. */
struct quiet_stretch {
    double wall_s;
    double others_cpu_s; /* of the node's other programs; NAN if that is unknown */
    double trials_wall_s, trials_cpu_s;
    unsigned node_cpus;
};

/* Starts a stretch. The caller adds its trials to it, and then ends it. */
struct quiet_stretch quiet_begin(void);
void quiet_end(struct quiet_stretch *stretch);

/* NULL if it was quiet, or else a clause on what disturbed it. */
const char *quiet_disturbance(const struct quiet_stretch *stretch);

/* The two best results of one kernel, from different passes. */
struct quiet_repeats {
    double best, second;
};

void quiet_add_repeat(struct quiet_repeats *repeats, double rate);

/* Whether the best was nearly reached again. A neighbour on another virtual machine shows in no other way. */
bool quiet_repeats_agree(const struct quiet_repeats *repeats);
