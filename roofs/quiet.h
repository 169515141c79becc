/* Whether a measurement had the machine to itself. */
#pragma once

#include <stdbool.h>

/* What happened over one stretch of measuring. */
struct stretch {
    double wall_s;
    double others_cpu_s; /* of the node's other programs; NAN if that is unknown */
    double trials_wall_s, trials_cpu_s;
    unsigned node_cpus;
};

/* Starts a stretch. The caller adds its trials to it, and then ends it. */
struct stretch stretch_begin(void);
void stretch_end(struct stretch *stretch);

/* NULL if it was quiet, or else a clause on what disturbed it. */
const char *stretch_disturbance(const struct stretch *stretch);

/* The two best results of one kernel, from different passes. */
struct repeats {
    double best, second;
};

void repeats_add(struct repeats *repeats, double rate);

/* Whether the best was nearly reached again. A neighbour on another virtual machine shows in no other way. */
bool repeats_agree(const struct repeats *repeats);
