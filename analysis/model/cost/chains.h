/* The chains of instructions in an innermost loop in which each trip waits for the one before. */
#pragma once

#include "analysis/model/cost/machine_code.h"
#include "analysis/model/cost/prices.h"
#include "analysis/model/dependence/dependences.h"

enum chain_kind {
    CHAIN_COUNTER,     /* an index or a pointer that steps */
    CHAIN_INTEGER_SUM, /* this and the next two are needed only after the loop, so their order is free */
    CHAIN_SUM,
    CHAIN_EXTREME,
    CHAIN_CHASE,     /* a load gives the address of the next */
    CHAIN_RECURRENCE /* any other */
};

struct chain {
    enum chain_kind kind;
    double trip_ns;                /* of latency */
    double links[OPERATION_KINDS]; /* the instructions on it in one trip */
    uint64_t code;                 /* the slowest of them */
    uint64_t last_code;            /* the last that computes */
    double stores;                 /* of its values, to addresses that move, in one trip */
    bool is_linear;                /* it only adds to its value, and scales it */
    bool is_through_memory, is_in_vectors;
    bool restarts; /* each run of the loop starts it afresh, as far as the registers tell */
    bool has_steady_divisor;
};

#define MAX_NAMED_SUMS 8

struct chains {
    struct chain longest;          /* a counter of no latency if there is none */
    unsigned kinds;                /* a bit for each enum chain_kind that the loop has */
    uint64_t sums[MAX_NAMED_SUMS]; /* an addition of each sum of either kind; 0 for the rest */
    unsigned sum_count;
    bool has_separate_runs; /* no register carries a result of one run into the next */
    uint64_t idle_exit;     /* a test of its data that could end it early, but hardly ever does; 0 if none */
    bool ends_on_data;      /* what it loads decides when it ends */
};

/* Gives the struct forwarding of a load; may return NULL. */
typedef const GArray *(*forwardings_source)(void *source, uint64_t load);

/* Also sets the flags of the body's operations. */
struct chains chains_find(const struct machine_body *body, const struct prices *prices,
                          forwardings_source forwardings, void *source);

static inline bool chains_have(const struct chains *chains, enum chain_kind kind)
{
    return chains->kinds >> kind & 1;
}
