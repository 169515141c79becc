/* When windows open. Slots lie on one wall-clock grid and each has a fixed priority, so that all threads and
 * ranks choose the same ones without a message. Safe in signal handlers. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Starts the allowance for short runs. */
void schedule_restart(void);

/* The recorded time since then. */
uint64_t schedule_age_ns(void);

struct trace_slot {
    uint64_t left_ns;  /* 0 outside one */
    bool has_overtime; /* it is one of the first long ones, which a thread should have in full */
    bool may_skim;
};

/* The present one. */
struct trace_slot schedule_trace_slot(void);

/* How much of the run a trace window stands for now, from 1 on: the allowance makes early ones denser. */
unsigned schedule_trace_weight(void);

/* The time that the whole job may have spent in probes by now. */
double schedule_probe_budget_ns(void);

/* Shares of a thread's CPU time in count windows. */
struct count_cost {
    double added;    /* by counting */
    double dispatch; /* the part of that for translating */
    double work;     /* not spent waiting in MPI or OpenMP, where counting is free */

    double all_dispatch_ns; /* since the thread began */
};

/* Whether to count until the next tick. */
bool schedule_counts(struct count_cost cost);
