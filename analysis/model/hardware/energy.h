/* What a run's nodes drew. Energy belongs to a node, so --thread does not narrow it, and --rank keeps that
 * rank's whole node. For another run, pass report_for_run(). NAN stands for "not measured". */
#pragma once

#include "analysis/model/run/option_group.h"

struct domain_energy {
    const char *name; /* "package-0/dram" */
    enum energy_kind kind;
    enum energy_source source;
    bool in_total; /* one of those that add up to the node's energy */
    double energy_j, mean_w, peak_w;
    enum basis basis;
    const char *reason; /* why it is unavailable */
};

struct node_energy {
    const char *host;
    double recorded_s, cpu_s;
    double energy_j; /* measured, or else modelled from --watts */
    enum basis basis;
    const char *reason; /* why it was not measured; NULL if it was */
    GArray *domains;    /* struct domain_energy */
};

struct run_energy {
    double energy_j; /* to solution: of all nodes, never of only some */
    double mean_w;
    enum basis basis;
    char *reason; /* a sentence on why it is unavailable, and the remedy; else NULL */
    double job_j; /* the batch system's figure; it stands in for energy_j where that would be unavailable */
    bool is_from_job;
    double others_share; /* of the CPU time on the node where other programs had most; 0 if it is small */
    GArray *nodes;       /* struct node_energy */
};

/* Never NULL. */
const struct run_energy *report_energy(struct report *report);

const char *energy_kind_name(enum energy_kind kind);

/* A sentence on a run whose energy is available. Free it with g_free. */
char *energy_describe(struct report *report);

extern const struct option_group energy_options;
