/* Which instruction of an innermost loop needs which, and the strongly connected parts of that graph. */
#pragma once

#include "analysis/model/cost/chains.h"

enum chain_need_kind {
    NEED_VALUE,
    NEED_MARKED, /* a summand or divisor */
    NEED_ADDRESS,
    NEED_STORED
};

struct chain_need {
    enum chain_need_kind kind;
    int from;
    unsigned trips_back;
};

struct chain_node {
    struct machine_operation *operation;
    GArray *needs;
    int part;         /* the same for all of a strongly connected part */
    int number, low;  /* for finding the parts */
    bool is_on_stack; /* likewise */
    bool is_on_chain;
    bool is_recurring; /* on one that is no counter */
};

struct chain_graph {
    const struct machine_body *body;
    const struct prices *prices;
    struct chain_node *nodes;
    int count;
    GArray *stack;
    int visits;
};

/* Of the instructions that most trips run. Also sets their flags. */
struct chain_graph chain_graph_create(const struct machine_body *body, const struct prices *prices,
                                      forwardings_source forwardings, void *source);
void chain_graph_clear(struct chain_graph *graph);

static inline bool is_division(const struct machine_operation *operation)
{
    return operation->row->kind == OPERATION_DIVIDE || operation->row->kind == OPERATION_INTEGER_DIVIDE;
}
