/* Lines that a nest takes from other threads' caches. */
#pragma once

#include "analysis/advice/returns.h"

struct exchange {
    double transfers, used_bytes;
    const struct sharing_pair *worst; /* the pair of instructions with most transfers */
};

/* The part of a pair's transfers, or of all of a group's, that a rule is about. */
typedef struct exchange (*exchange_part)(const struct sharing_pair *sharing);

/* Blames that part of every pair in the nest, and sums it. The issue has both sides; NULL without any. */
struct issue *exchange_issue(struct finding *finding, exchange_part part, struct exchange *sum);

/* The transfers in which the taker used bytes that the other thread wrote. */
struct exchange exchange_true_part(const struct sharing_pair *sharing);

/* Whether the taker comes for bytes that nobody changed, and uses the few written ones only later. */
bool exchange_mixes_fields(const struct sharing_pair *sharing);
