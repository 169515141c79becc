/* Runs full of random rows, for property tests and as seeds for fuzzing. */
#pragma once

#include "profile/profile.h"

/* One rank with up to `rows` rows in each table that a rank file has. Keys are few, so that ranks share many.
 */
struct run *random_run(uint32_t seed, uint64_t rank, int rows);
