/* What a loop asks of the core, apart from its cache misses. */
#pragma once

#include "analysis/model/cost/chains.h"

/* Instructions that a core holds while they wait for their inputs. Runs of a loop overlap by this many. */
#define WAITING_INSTRUCTIONS 100

struct core_work {
    double instructions, loads, stores, arithmetic, shuffles;
    double trips; /* of all its copies */
    double atomics;
    double rare_turns;
    double divide_ns, chain_ns;
};

/* The time that each would take alone. */
struct core_times {
    double throughput_ns, divide_ns, chain_ns;
    double branch_ns; /* if every branch that went the rarer way was mispredicted */
};

struct core_times core_work_times(const struct core_work *work, const struct prices *prices);

/* The time that the divider takes for one instruction of this kind, on so many numbers of this size. */
double core_divide_ns(const struct prices *prices, enum operation_kind kind, double lanes,
                      double element_bytes);

/* The share of accesses of this size that cross a line, and so count twice. */
double core_crossing_share(double access_bytes);

/* The part of a chain's latency that the next run of the loop does not hide. */
double core_exposed_share(double instructions, double runs);

/* A loop without its inner loops. */
struct loop_code {
    struct core_work work;
    const struct machine_body *main; /* the innermost copy with most instructions; NULL if it has none */
    struct chains chains;            /* of that */
    double busy_instructions;        /* of that, and of the copies that run about as much */
    double calls;
    double local_accesses; /* to slots of the stack, and constants */
};

/* From the counts alone where the profile lacks its machine code. The report owns the result. */
const struct loop_code *loop_code_of(struct report *report, const struct program_loop *loop);
