/* What the judgements of legality.h share. Each starts from LEGAL_SEEMINGLY, and keeps the gravest objection.
 */
#pragma once

#include "analysis/model/dependence/distances.h"
#include "analysis/model/dependence/legality.h"

/* Either access may be NULL. Returns whether it is graver than those before. */
bool legality_object(struct legality *legality, enum legal verdict, const struct body_access *reader,
                     const struct body_access *writer);

/* With the objections to reordering the body at all: calls with effects, and what is unknown of it. */
void legality_check_body(struct legality *legality, const struct loop_body *body);

/* Masks of enum carrier, and of the order of a load and a store. */
enum {
    WITHIN_RUN = 1 << CARRIER_RUN | 1 << CARRIER_UNCLEAR,
    WITHIN_RUNS = WITHIN_RUN | 1 << CARRIER_RUNS,
    ANY_CARRIER = WITHIN_RUNS | 1 << CARRIER_OUTER
};

enum {
    STORE_FIRST = 1,
    LOAD_FIRST = 2,
    EITHER_FIRST = STORE_FIRST | LOAD_FIRST
};

/* LEGAL_NOT if bursts saw the two meet in that way, LEGAL_SEEMINGLY if they would have but did not. */
enum legal legal_by_sightings(struct report *report, const struct body_access *load,
                              const struct body_access *store, unsigned carriers, unsigned orders);

/* Whether a store without a stride goes through a table of pointers to rows, and so to a new element in
 * each trip. Any other may go through an index, which can repeat. */
bool store_follows_row_pointers(struct report *report, const struct loop_body *body,
                                const struct body_access *store);

/* The load of what the store then changes, as in a[i] += x; NULL if there is none. */
const struct body_access *load_of_update(struct report *report, const struct loop_body *body,
                                         const struct body_access *store);

/* The first store of the body that does not stand still; NULL if there is none. */
const struct body_access *body_moving_store(const struct loop_body *body);
