/* Sets the modelled terms beside the measured time.
 *
 * Every term is uncertain: its price, and the model behind it. So the fit tries a fixed set of scenarios,
 * each with its own factor for each term, and trusts them by how well they give the measured time. A limit's
 * part of the time and the gain of a fix are means over those. */
#pragma once

#include "analysis/model/cost/demands.h"

struct time_fit;

/* `measured_ns` is NAN if there is no time to go by, and `error` is its standard error as a share. */
struct time_fit *time_fit_create(const struct terms *terms, const struct prices *prices, double measured_ns,
                                 double error);
void time_fit_destroy(struct time_fit *fit);

/* Each term's share of the measured time. They add up to at most 1; the rest is not explained. */
struct terms time_fit_shares(const struct time_fit *fit);

/* Shares of the time. A loss is negative. */
struct saving {
    double likely;
    double low, high; /* the truth should lie between them four times in five */
};

/* What it saves if the terms become `after`. A thorough fix also shrinks the time that the model lacks. */
struct saving time_fit_saving(const struct time_fit *fit, const struct terms *after, bool is_thorough);

/* The terms of a likely scenario, for code that has no time to go by. */
struct terms terms_likely(const struct terms *terms);
