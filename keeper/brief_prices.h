/* Prices from a measurement of some milliseconds beside the run, for those who never run spot-roofs. */
#pragma once

#include "keeper/node_topology.h"
#include "platform/price_list.h"
#include "profile/profile.h"

/* A shorter run has too few samples for advice. */
#define BRIEF_PRICES_AFTER_NS 1500000000U

struct brief_prices {
    double ns[PRICE_COUNT]; /* 0 if it was not measured */
};

/* Asks `is_needed` at least every millisecond or so, and keeps what it has once that is true. */
void brief_prices_measure(struct brief_prices *prices, const struct node_topology *topology,
                          bool (*is_needed)(void *context), void *context);

void brief_prices_report(const struct brief_prices *prices, struct run *run);
