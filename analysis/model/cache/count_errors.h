/* How far the translator's counts may be off. The default mode measures that for each instruction and for a
 * thread's totals; this adds what no window saw. */
#pragma once

#include "analysis/model/cache/memory_model.h"

/* Sets the bases of the counts of all loops and of the program, and forgets those that nothing saw. `sum` is
 * that of the chosen threads' rows. */
void count_errors_judge(struct memory *memory, const struct windows_row *sum);

/* The standard error of a loop's accesses in sample mode, as a share of them. */
double count_errors_of_loop(const struct memory *memory, const struct code_work *work);

/* Whether an estimate is weak with that standard error. */
bool count_errors_are_large(double count, double error);
