/* What the scaling view shows beside its table. */
#pragma once

#include "analysis/model/scaling/scaling.h"
#include "analysis/sheet/sheet.h"

void scaling_parts_add_charts(struct sheet *sheet, const struct scaling *scaling,
                              const struct scaling_point *base);

/* The speedup of each version on each number of cores. */
void scaling_parts_add_versions(struct sheet *sheet, const struct scaling *scaling,
                                const struct scaling_point *base);

/* Amdahl's law and its predictions, for `predicted_cores` too unless that is 0. */
void scaling_parts_add_fit(struct sheet *sheet, const struct scaling_series *series, double predicted_cores);

void scaling_parts_add_losses(struct sheet *sheet, const struct scaling *scaling,
                              const struct scaling_series *series);

/* The most that speeding up each hot function could give. */
void scaling_parts_add_limits(struct sheet *sheet, const struct scaling_point *point);
